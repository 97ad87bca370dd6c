#include "tests/support/shapes.h"

#include <QProcess>
#include <QTest>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

using namespace ldscope;
using namespace ldscope::test;
using nlohmann::json;

namespace {

// A Python that has run `code`, and waits.
class WaitingPython {
public:
    WaitingPython(const PythonEnv& env, const std::string& code, const QStringList& variables = {})
        : WaitingPython(env, variables,
                        {"-B", QString::fromStdString(env.write("serve.py", code + "\ninput('ready')")), "hunter2"}, "")
    {
    }
    WaitingPython(const PythonEnv& env, const QStringList& variables, const QStringList& words, const QByteArray& input)
    {
        m_process.setEnvironment(variables + QStringList("PATH=/usr/bin"));
        m_process.setWorkingDirectory(QString::fromStdString(env.path()));
        m_process.start(QString::fromStdString(env.python()), words);
        m_process.write(input);
        if (!m_process.waitForReadyRead(60'000))
            throw std::runtime_error(m_process.readAllStandardError().toStdString());
    }
    WaitingPython(const WaitingPython&) = delete;
    WaitingPython& operator=(const WaitingPython&) = delete;
    ~WaitingPython()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

    std::string target() const { return fmt::format("pid:{}", m_process.processId()); }

private:
    QProcess m_process;
};

// Each of the two brings its own libsame.so.1, and `newer` cannot do with the other's.
struct OrderEnv : PythonEnv {
    OrderEnv()
    {
        for (const std::string name : {"older", "newer"}) {
            const auto own = library(site(name + "/libsame.so.1"),
                                     "int " + name + "_entry;" + (name == "newer" ? "int older_entry;" : ""));
            extension(name + "._core", fmt::format("extern int {0}_entry; int* used = &{0}_entry;", name),
                      {own, "-Wl,-rpath,$ORIGIN"});
            package(name, "from . import _core");
            install(name, "1.0");
        }
    }
};

int checked(const PythonEnv& env, const std::string& target, const Variables& variables = {})
{
    return env.ldscope({"check", target}, variables).exitCode;
}

json listed(const PythonEnv& env, const std::string& name)
{
    const auto report = json::parse(env.ldscope({"envs", "--json"}).out);
    for (const auto& found : report.at("environments"))
        if (found.at("name") == name)
            return found;
    return json::object();
}

} // namespace

class LiveTargetsTest : public QObject {
    Q_OBJECT
private slots:
    void whatAProcessHoldsSettlesTheOrder()
    {
        const OrderEnv env;
        QVERIFY(env.importError("older, newer").contains("newer_entry"));
        QCOMPARE(env.importError("newer, older"), "");
        QCOMPARE(checked(env, env.root()), 0);
        const WaitingPython spoilt(env, "import older");
        const auto report = env.ldscope({"check", spoilt.target(), "--import", "newer"});
        QCOMPARE(report.exitCode, 1);
        QVERIFY2(report.out.contains("older/libsame.so.1"), report.out.c_str());
        const WaitingPython sound(env, "import newer");
        QCOMPARE(env.ldscope({"check", sound.target(), "--import", "older,newer"}).exitCode, 0);
    }

    void aProcessHasItsOwnVariablesAndFolder()
    {
        const PythonEnv env;
        env.extension("pkg._core", "", {env.library("elsewhere/libhelp.so.1", "int help;")});
        env.package("pkg", "from . import _core");
        QCOMPARE(checked(env, WaitingPython(env, "", {"LD_LIBRARY_PATH=elsewhere"}).target()), 0);
        QCOMPARE(checked(env, WaitingPython(env, "").target(), {{"LD_LIBRARY_PATH", env.path("elsewhere")}}), 1);
    }

    void aReplacedLibraryIsReported()
    {
        const ShapesEnv env;
        const WaitingPython python(env, "import shapes");
        const auto findings = [&] {
            return json::parse(env.ldscope({"check", python.target(), "--json"}).out).at("findings");
        };
        QVERIFY(findings().empty());
        installGeometry(env, "1.1", "int");
        const auto finding = findings().at(0);
        QCOMPARE(finding.value("kind", ""), "stale-file");
        QVERIFY(finding.value("summary", "").contains("libgeo.so") && finding.value("fix", "").contains("Restart"));
    }

    void aProcessThatCannotBeJudgedSaysWhy()
    {
        const PythonEnv env;
        const auto refusal = [&](const std::string& target) { return env.ldscope({"check", target}).err; };
        QVERIFY(refusal("pid:x").contains("named by its number"));
        QVERIFY(refusal("pid:999999999").contains("no program with that number"));
        QVERIFY(refusal(fmt::format("pid:{}", ::getpid())).contains("no Python"));
        // The kernel hides a process that may not dump core from all who lack CAP_SYS_PTRACE.
        const WaitingPython hidden(env, "import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)");
        Strings command{builtProgram("ldscope"), "check", hidden.target()};
        if (::geteuid() == 0)
            command.insert(command.begin(), {"setpriv", "--bounding-set=-sys_ptrace"});
        const auto ran = env.run(command);
        QCOMPARE(ran.exitCode, 2);
        QVERIFY2(ran.err.contains("cannot be read: Permission denied"), ran.err.c_str());
    }

    void runningPythonsAreListedWithoutTheirArguments()
    {
        const PythonEnv env;
        const WaitingPython python(env, "");
        const auto found = listed(env, python.target());
        QCOMPARE(found.value("path", ""), env.python());
        QCOMPARE(found.value("runs", ""), "serve.py");
        const auto table = env.ldscope({"envs"}).out;
        QVERIFY2(table.contains(python.target()) && !table.contains("hunter2"), table.c_str());
    }

    void pythonsOptionsAreReadAsPythonReadsThem_data()
    {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<QString>("runs");
        const QString code = "token = 'hunter2'; input('ready')";
        QTest::newRow("clustered") << QStringList{"-Bc", code} << "";
        QTest::newRow("attached") << QStringList{"-Bc" + code, "hunter2"} << "";
        QTest::newRow("stdin") << QStringList{"-i", "-", "hunter2"} << "";
        QTest::newRow("a module") << QStringList{"-Bmserve", "hunter2"} << "serve";
        QTest::newRow("values") << QStringList{"-BX", "hunter2", "-Xcm", "serve.py"} << "serve.py";
        QTest::newRow("long") << QStringList{"--check-hash-based-pycs", "never", "--", "serve.py"} << "serve.py";
    }

    void pythonsOptionsAreReadAsPythonReadsThem()
    {
        QFETCH(QStringList, words);
        QFETCH(QString, runs);
        const PythonEnv env;
        env.write("serve.py", "input('ready')");
        const WaitingPython python(env, {}, words, words.contains("-") ? "input('ready')\n" : "");
        const auto found = listed(env, python.target());
        QCOMPARE(found.value("path", ""), env.python());
        QCOMPARE(found.at("runs").is_null() ? "" : found.value("runs", ""), runs.toStdString());
        QVERIFY(!found.dump().contains("hunter2"));
    }

    void aPythonThatIgnoresItsVariablesIsJudgedWithoutThem()
    {
        const PythonEnv env;
        const std::string imports = "from . import _core";
        env.extension("pkg._core");
        env.package("pkg", imports);
        env.write("bad/pkg/__init__.py", imports);
        env.write("bad/pkg/_core" + env.suffix(), "damaged");
        const Variables bad{{"PYTHONPATH", env.path("bad")}};
        for (const std::string option : {"-B", "-I", "-BE"}) {
            const int fails = option == "-B" ? 1 : 0;
            QCOMPARE(env.run({env.python(), option, "-c", "import pkg"}, bad).exitCode, fails);
            const WaitingPython python(env, {QString::fromStdString("PYTHONPATH=" + env.path("bad"))},
                                       {QString::fromStdString(option), "-c", "input('ready')"}, "");
            QCOMPARE(checked(env, python.target()), fails);
            const json kernel{{"argv", {env.python(), option, "-m", "ipykernel_launcher"}}, {"env", bad}};
            env.write(".local/share/jupyter/kernels/own/kernel.json", kernel.dump());
            QCOMPARE(checked(env, "kernel:own"), fails);
        }
    }

    void aKernelHasItsOwnVariables()
    {
        const PythonEnv env;
        env.extension("pkg._core", "", {env.library("elsewhere/libhelp.so.1", "int help;")});
        env.package("pkg", "from . import _core");
        const auto kernel = [&](const std::string& name, const std::string& text) {
            return env.write(".local/share/jupyter/kernels/" + name + "/kernel.json", text);
        };
        json specification{{"argv", {env.python(), "-m", "ipykernel_launcher"}}};
        kernel("plain", specification.dump());
        specification["env"] = {{"LD_LIBRARY_PATH", "${HOME}/elsewhere"}};
        kernel("Set", "\xEF\xBB\xBF" + specification.dump());
        const auto damaged = kernel("damaged", "{");
        QCOMPARE(checked(env, "kernel:plain"), 1);
        QCOMPARE(checked(env, "kernel:set"), 0);
        QCOMPARE(listed(env, "kernel:plain").value("path", ""), env.python());
        QVERIFY(env.ldscope({"check", "kernel:damaged"}).err.contains(damaged));
        QVERIFY(env.ldscope({"check", "kernel:absent"}).err.contains("no kernel of that name"));
    }

    void aScriptGivesTheOrderOfImports()
    {
        const OrderEnv env;
        QCOMPARE(checked(env, env.write("bad-order.py", "import os, older\nfrom newer import _core\n")), 1);
        QCOMPARE(checked(env, env.write("good.py", "import newer\nimport older\n")), 0);
        env.write("src/helper.py", "import older\n");
        QCOMPARE(checked(env, env.write("src/app.py", "import helper\nimport newer\n")), 1);
    }

    void aScriptIsReadWhateverItsNameWouldImport()
    {
        const OrderEnv env;
        const std::string bad = "import older, newer\n";
        env.write("src/app/__init__.py", "");
        QCOMPARE(checked(env, env.write("src/app.py", bad)), 1);
        QCOMPARE(checked(env, env.write("src/train.v2.py", bad)), 1);
        env.write("src/fit.py", bad);
        QCOMPARE(checked(env, env.write("src/fit.v2.py", "import newer\n")), 0);
    }
};

QTEST_GUILESS_MAIN(LiveTargetsTest)
#include "live_targets_test.moc"
