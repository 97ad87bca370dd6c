#include "core/base/paths.h"
#include "tests/support/shapes.h"

#include <QTest>
#include <nlohmann/json.hpp>

#include <algorithm>

using namespace ldscope;
using namespace ldscope::test;
using nlohmann::json;

namespace {

json runJson(const Workshop& shop, Strings command, const Variables& variables = {})
{
    command.insert(command.begin(), {"run", "--json", "--"});
    return json::parse(shop.ldscope(command, variables).out);
}

json runCode(const PythonEnv& env, const std::string& code, const Variables& variables = {})
{
    return runJson(env, {env.python(), "-B", "-c", code}, variables);
}

std::string kindsIn(const json& findings)
{
    Strings kinds;
    for (const auto& finding : findings)
        kinds.push_back(finding.value("severity", "") + " " + finding.value("kind", ""));
    return join(kinds, ", ");
}

json loadOf(const json& report, std::string_view name)
{
    for (const auto& load : report.at("loads"))
        if (fileName(load.value("path", "")).starts_with(name))
            return load;
    return json::object();
}

// pkg._core needs libhelp.so.1, which only LD_LIBRARY_PATH can lead to.
struct OffPathEnv : PythonEnv {
    OffPathEnv()
    {
        extension("pkg._core", "", {library("elsewhere/libhelp.so.1", "int help;")});
        package("pkg", "from . import _core");
    }
};

} // namespace

class RunCommandTest : public QObject {
    Q_OBJECT
private slots:
    void aPythonsOwnExitCodeIsNoCrash()
    {
        const PythonEnv env;
        const auto report = runCode(env, "raise SystemExit(134)");
        QCOMPARE(report.at("exit_code"), 134);
        QCOMPARE(kindsIn(report.at("findings")), "");
        const auto byShell = runJson(env, {"sh", "-c", R"("$0" -c 'import os; os.abort()'; exit $?)", env.python()});
        QCOMPARE(byShell.at("crash"), "SIGABRT");
    }

    void aLogPastTheLimitIsNamed()
    {
        const Workshop shop;
        const Strings command{"sh", "-c", R"(truncate -s 513M "$LD_DEBUG_OUTPUT.0")"};
        const auto report = runJson(shop, command);
        QVERIFY2(report.at("problems").dump().contains("process 0 is past the limit of 512 MiB"),
                 report.dump().c_str());
        QCOMPARE(shop.ldscope({"run", "-o", "-", "--", "true"}).exitCode, 2);
    }

    void aHealthyRunListsItsLoads()
    {
        const OffPathEnv env;
        const auto report = runCode(env, "import pkg", {{"LD_LIBRARY_PATH", env.path("elsewhere")}});
        QCOMPARE(report.at("exit_code"), 0);
        QVERIFY(report.at("findings").empty() && report.at("disagreements").empty());
        QVERIFY(std::ranges::contains(report.at("loaded").get<Strings>(), env.path("elsewhere/libhelp.so.1")));
        const auto load = loadOf(report, "libhelp");
        QCOMPARE(load.value("asked_by", ""), env.site("pkg/_core" + env.suffix()));
        QCOMPARE(load.value("detail", ""), "through LD_LIBRARY_PATH");
    }

    void inputAndOutputPassThrough()
    {
        const Workshop shop;
        const Strings script{"sh", "-c", "cat; echo to-stderr >&2; exit 7"};
        const auto plain = shop.ldscope({"run", "--", script[0], script[1], script[2]}, {}, "typed\n");
        QVERIFY(plain.out.starts_with("typed\n") && plain.out.contains("exit code 7"));
        QCOMPARE(plain.err, "to-stderr\n");
        QCOMPARE(plain.exitCode, 0);
        const auto forProgram = shop.ldscope({"run", "--json", "--", script[0], script[1], script[2]}, {}, "typed\n");
        QCOMPARE(json::parse(forProgram.out).at("exit_code"), 7);
        QCOMPARE(forProgram.err, "typed\nto-stderr\n");
        const auto absent = shop.ldscope({"run", "--", "no-such-program"});
        QCOMPARE(absent.exitCode, 2);
        QVERIFY(absent.err.contains("no-such-program could not be started"));
    }

    void aSignalReachesTheCommand()
    {
        const PythonEnv env;
        env.write("wait.py",
                  "import signal, sys, time\nsignal.signal(signal.SIGTERM, lambda *_: sys.exit(42))\n"
                  "print(file=open('ready', 'w'), flush=True)\ntime.sleep(60)\n");
        const auto ran =
            env.run({"sh", "-c", R"(mkfifo ready; "$0" run --json -- "$1" wait.py & read -r x <ready; kill $!; wait)",
                     builtProgram("ldscope"), env.python()});
        QCOMPARE(json::parse(ran.out).at("exit_code"), 42);
    }

    void aTerminalStaysATerminal()
    {
        const PythonEnv env;
        const auto ran =
            env.run({env.python(), "-c", "import pty, sys; pty.spawn(sys.argv[1:])", builtProgram("ldscope"), "run",
                     "--", env.python(), "-c", "import os; print('terminals:', sum(map(os.isatty, range(3))))"});
        QVERIFY2(ran.out.contains("terminals: 3"), ran.out.c_str());
    }

    void aSwallowedFailureIsReported()
    {
        const ShapesEnv env(ShapesEnv::State::Drifted);
        const auto report = runCode(env, "try: import shapes\nexcept ImportError: pass");
        QCOMPARE(report.at("exit_code"), 0);
        QCOMPARE(kindsIn(report.at("findings")), "error signature-drift");
        QCOMPARE(loadOf(report, "_core").value("outcome", ""), "failed");
        // The same environment, and a run that never meets its fault.
        QVERIFY(runCode(env, "import json").at("findings").empty());
    }

    void probesAreSetAside()
    {
        const PythonEnv env;
        const auto report = runCode(env,
                                    "import ctypes\nfor name in 'libnone.so.2', 'libm.so.6':\n"
                                    "  try: library = ctypes.CDLL(name)\n  except OSError: pass\n"
                                    "hasattr(library, 'no_such_symbol')");
        QVERIFY(report.at("findings").empty());
        QCOMPARE(loadOf(report, "libnone").value("outcome", ""), "probe");
        QVERIFY(
            std::ranges::none_of(report.at("loads"), [](const json& load) { return load.at("outcome") == "failed"; }));
    }

    void childrenAreFollowedWithTheirOwnVariables()
    {
        const OffPathEnv env;
        env.write("service.sh", "unset LD_LIBRARY_PATH\n\"$1\" -B -c 'import time; time.sleep(0.5); import pkg'\n");
        const auto report =
            runJson(env, {"sh", "service.sh", env.python()}, {{"LD_LIBRARY_PATH", env.path("elsewhere")}});
        QCOMPARE(report.value("program", ""), env.python());
        QCOMPARE(kindsIn(report.at("findings")), "error library-missing");
        QVERIFY(report.at("disagreements").empty());
        const auto forked = runCode(env, "import os\nif os.fork(): os.wait()\nelse: import pkg");
        QCOMPARE(kindsIn(forked.at("findings")), "error library-missing");
    }

    void aCrashNamesTheModule()
    {
        const PythonEnv env;
        env.extension("pkg._core", "__attribute__((constructor)) static void start(void) { *(volatile int*)0 = 1; }");
        env.package("pkg", "from . import _core");
        const auto report = runCode(env, "import pkg");
        QCOMPARE(report.value("crash", ""), "SIGSEGV");
        QCOMPARE(kindsIn(report.at("findings")), "error native-crash");
        QVERIFY(report["findings"][0].value("summary", "").contains("while it was loading " + env.shown("pkg/_core")));
    }

    void whatLoadedOverrulesThePrediction()
    {
        const OffPathEnv env;
        const auto report = runCode(env, "import ctypes; ctypes.CDLL('elsewhere/libhelp.so.1'); import pkg");
        QVERIFY(report.at("findings").empty());
        QCOMPARE(report.at("disagreements").size(), 1U);
        QCOMPARE(report["disagreements"][0].value("predicted", ""), "fails");
        QCOMPARE(report["disagreements"][0].value("observed", ""), "loads");
    }

    void recordingsAreCheckedAndCompared()
    {
        const OffPathEnv env;
        const auto record = [&](const std::string& file, const Variables& variables) {
            return env.ldscope({"run", "-o", file, "--", env.python(), "-B", "-c", "import pkg"}, variables);
        };
        QCOMPARE(record("shell.ldscope", {{"LD_LIBRARY_PATH", env.path("elsewhere")}}).exitCode, 0);
        QCOMPARE(record("service.ldscope", {}).exitCode, 1);
        env.remove("venv");
        QCOMPARE(env.ldscope({"check", "shell.ldscope"}).exitCode, 0);
        QCOMPARE(env.ldscope({"check", "service.ldscope"}).exitCode, 1);
        const auto compared = env.ldscope({"diff", "shell.ldscope", "service.ldscope"});
        QCOMPARE(compared.exitCode, 1);
        QVERIFY2(compared.out.contains("LD_LIBRARY_PATH"), compared.out.c_str());
    }

    void aProgramThatCannotStart()
    {
        const Workshop shop;
        shop.program("app", "int main(void) { return 0; }", {shop.library("gone/libgone.so.1", "int gone;")});
        shop.remove("gone");
        const auto report = runJson(shop, {"./app"});
        QCOMPARE(report.at("exit_code"), 127);
        QCOMPARE(kindsIn(report.at("findings")), "error library-missing");
    }

    void muslHasOnlyWhatItPrints()
    {
        const Workshop shop;
        shop.write("app.c",
                   "#include <dlfcn.h>\n#include <stdio.h>\n"
                   "int main(void) { dlopen(\"libgone.so.1\", RTLD_NOW); fputs(dlerror(), stderr); return 1; }");
        if (shop.run({"sh", "-c", "command -v musl-gcc"}).exitCode != 0)
            QSKIP("musl-gcc is not installed");
        QCOMPARE(shop.run({"sh", "-c", "musl-gcc app.c -o app"}).exitCode, 0);
        const auto report = runJson(shop, {"./app"});
        QCOMPARE(report.at("loader_log"), false);
        QCOMPARE(kindsIn(report.at("findings")), "error library-missing");
        QVERIFY(shop.ldscope({"run", "--", "./app"}).out.contains("musl"));
    }

    void explainReadsASavedLog()
    {
        const OffPathEnv env;
        const auto explained = [&](const std::string& debug, const Variables& more) {
            auto variables = more;
            variables["LD_DEBUG"] = debug;
            const auto log =
                env.run({env.python(), "-B", "-c", "try: import pkg\nexcept ImportError: pass"}, variables).err;
            return kindsIn(json::parse(env.ldscope({"explain", "--json"}, {}, log).out).at("findings"));
        };
        for (const auto* debug : {"files", "libs", "files,libs", "all"}) {
            QCOMPARE(explained(debug, {}),
                     std::string(debug == std::string_view("libs") ? "warning" : "error") + " library-missing");
            QCOMPARE(explained(debug, {{"LD_LIBRARY_PATH", env.path("elsewhere")}}), "");
        }
    }
};

QTEST_GUILESS_MAIN(RunCommandTest)
#include "run_command_test.moc"
