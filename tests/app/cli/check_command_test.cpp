#include "core/base/paths.h"
#include "tests/support/python_env.h"

#include <QTest>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

using namespace ldscope;
using namespace ldscope::test;
using nlohmann::json;

namespace {

constexpr const char* callsWork = "int work(void); int run(void) { return work(); }";

// `good` loads. `bad` lacks its library.
void fill(const PythonEnv& env)
{
    const auto library = env.library(env.site("good/libwork.so"), "int work(void) { return 1; }");
    env.extension("good._core", callsWork, {library, "-Wl,-rpath,$ORIGIN"});
    env.extension("bad._core", callsWork, {env.library("outside/libgone.so", "int work(void) { return 1; }")});
    for (const auto* name : {"good", "bad"}) {
        env.package(name, "from . import _core\n");
        env.install(name, "1.0");
    }
}

void expectRefusal(const Ran& ran, const Strings& words)
{
    QCOMPARE(ran.exitCode, 2);
    QCOMPARE(ran.out, "");
    for (const auto& word : words)
        QVERIFY2(ran.err.contains(word), ran.err.c_str());
}

std::string listing(const Workshop& dir)
{
    return dir.mustRun({"/usr/bin/find", dir.path(), "-printf", "%p %s %T@\n"}).out;
}

} // namespace

class CheckCommandTest : public QObject {
    Q_OBJECT
private slots:
    void textSaysWhatFailsAndWhatToDo()
    {
        const PythonEnv env;
        fill(env);
        const auto before = listing(env);
        const auto ran = env.ldscope({"check", "venv"});
        QCOMPARE(ran.exitCode, 1);
        for (const auto* word : {"library-missing", "libgone.so", "bad 1.0", "1 error"})
            QVERIFY2(ran.out.contains(word), ran.out.c_str());
        QVERIFY(!ran.out.contains('\x1b'));
        QCOMPARE(ran.err, "");
        QCOMPARE(env.ldscope({"venv"}).out, ran.out); // with no display
        QCOMPARE(listing(env), before);
    }

    void jsonKeepsItsContract()
    {
        const PythonEnv env;
        fill(env);
        const auto report = json::parse(env.ldscope({"check", "venv", "--json", "--no-cache"}).out);
        QCOMPARE(report.at("schema"), 1);
        std::map<std::string, std::string> binaries;
        for (const auto& binary : report.at("binaries"))
            binaries[binary.at("path")] = json{binary.at("role"), binary.at("package"), binary.at("verdict")}.dump();
        const auto bad = env.shown("bad/_core" + env.suffix());
        QCOMPARE(binaries[bad], R"(["extension","bad","fails"])");
        QCOMPARE(binaries[env.shown("good/libwork.so")], R"(["library","good","loads"])");
        QCOMPARE(report.at("findings").size(), 1U);
        const auto& finding = report.at("findings").at(0);
        QCOMPARE(finding.at("kind"), "library-missing");
        QCOMPARE(finding.at("severity"), "error");
        QCOMPARE(finding.at("binaries"), json::array({bad}));
        QCOMPARE(finding.at("symbols"), json::array());
        QVERIFY(finding.at("summary").is_string() && finding.at("fix").is_string());
        QCOMPARE("ImportError: " + finding.at("loader_message").get<std::string>(), env.importError("bad"));
    }

    void theCallersVariablesApplyAndEnvOverrulesThem()
    {
        const PythonEnv env;
        fill(env);
        const Variables variables{{"LD_LIBRARY_PATH", env.path("outside")}};
        const auto healthy = env.ldscope({"check", "venv"}, variables);
        QCOMPARE(healthy.exitCode, 0);
        QVERIFY(healthy.out.contains("No errors."));
        QCOMPARE(env.ldscope({"check", "venv", "--env", "LD_LIBRARY_PATH="}, variables).exitCode, 1);
        QCOMPARE(env.ldscope({"check", "venv", "--env", "LD_LIBRARY_PATH=outside"}).exitCode, 0);
    }

    void treeGivesTheReasonForEachEdge()
    {
        const PythonEnv env;
        fill(env);
        const auto good = env.ldscope({"tree", "venv", "good._core"});
        QCOMPARE(good.exitCode, 0);
        QVERIFY2(good.out.contains("libwork.so => " + env.shown("good/libwork.so") + "  [RUNPATH"), good.out.c_str());
        QVERIFY(!good.out.contains("ld-linux"));
        QVERIFY(env.ldscope({"tree", "venv", "good._core", "--all"}).out.contains("ld-linux"));
        const auto bad = env.ldscope({"tree", "venv", "bad._core", "--json"});
        QCOMPARE(bad.exitCode, 1);
        const auto edge = json::parse(bad.out).at("binaries").at(0).at("needs").at(0);
        QCOMPARE(edge.at("state"), "missing");
        QVERIFY(!edge.at("tried").empty());
        QVERIFY(env.ldscope({"tree", "venv", "--dot"}).out.starts_with("digraph"));
        expectRefusal(env.ldscope({"tree", "venv", "_core" + env.suffix()}), {"good/", "bad/"});
    }

    void aNameFromEnvsIsATarget()
    {
        const PythonEnv env;
        fill(env);
        env.link(".virtualenvs/link", env.root());
        const auto first = json::parse(env.ldscope({"envs", "--json"}).out).at("environments").at(0);
        QCOMPARE(first.at("path"), env.root());
        QCOMPARE(env.ldscope({"check", first.at("name")}).exitCode, 1);
    }

    void wrongCallsGetAClearMessage()
    {
        const PythonEnv env;
        env.write("empty/notes.txt", "words");
        expectRefusal(env.ldscope({"check", "nowhere"}), {"nowhere", "such file"});
        expectRefusal(env.ldscope({"check", "empty"}), {"empty", "no binaries"});
        expectRefusal(env.ldscope({"check", "empty/notes.txt"}), {"notes.txt", "not a library"});
        expectRefusal(env.ldscope({"check", "venv", "--import", "absent"}), {"absent", "no module"});
        expectRefusal(env.ldscope({"check", "venv", "--env", "NAME"}), {"NAME=VALUE"});
        expectRefusal(env.ldscope({"check", "venv", "--bogus"}), {"--bogus", "--help"});
        QVERIFY(env.ldscope({"chekc", "venv"}).err.contains("chekc is no command"));
        expectRefusal(env.ldscope({"check", "venv", "--html", "--json"}), {"only one of --json and --html"});
        expectRefusal(env.ldscope({"tree", "venv", "--dot", "--json"}), {"only one of --json and --dot"});
        expectRefusal(env.ldscope({"explain", "--markdown", "--json"}), {"only one of --json and --markdown"});
        expectRefusal(env.ldscope({"explain", "--sysroot", "empty"}), {"--sysroot", "--in"});
        for (const auto* command : {"envs", "check", "tree", "symbols", "demangle", "explain", "diff", "snapshot"})
            QVERIFY2(env.ldscope({command, "--help"}).out.contains(fmt::format("ldscope {} ", command)), command);
    }

    void anUnreadableFileIsNamedAndTheScanGoesOn()
    {
        const PythonEnv env;
        fill(env);
        const auto secret = env.library(env.site("good/libsecret.so"), "");
        env.write(env.site("locked/file"), "");
        std::filesystem::permissions(secret, std::filesystem::perms::none);
        std::filesystem::permissions(env.site("locked"), std::filesystem::perms::none);
        const auto check = [&](const std::string& target) {
            Strings command{builtProgram("ldscope"), "check", target};
            if (::geteuid() == 0) // root reads everything, until it gives that right up
                command.insert(command.begin(), {"/usr/bin/setpriv", "--bounding-set=-dac_override,-dac_read_search"});
            return env.run(command);
        };
        const auto ran = check("venv");
        std::filesystem::permissions(env.site("locked"), std::filesystem::perms::owner_all);
        QCOMPARE(ran.exitCode, 1);
        for (const auto* word : {"libsecret.so", "locked", "denied", "libgone.so"})
            QVERIFY2(ran.out.contains(word), ran.out.c_str());
        expectRefusal(check(secret), {"libsecret.so", "denied"});
    }

    void oddFilesDoNotStopTheScan()
    {
        const PythonEnv env;
        fill(env);
        env.link(env.site("good/loop"), ".");
        env.link(env.site("good/libloop.so"), "libloop.so");
        env.link(env.site("good/libzero.so"), "/dev/zero");
        for (const auto* name : {"good/libpipe.so", "pipe.pth", "pipe.py"})
            QCOMPARE(::mkfifo(env.site(name).c_str(), 0600), 0);
        std::filesystem::copy_file(env.site("good/libwork.so"), env.site("good/lib\xff\xfe.so"));
        env.write(env.site("deep.py"), std::string(100'000, '(') + "\nimport good\n");
        const auto ran = env.ldscope({"check", "venv", "--json"});
        QCOMPARE(ran.exitCode, 1);
        const auto findings = json::parse(ran.out).at("findings");
        QCOMPARE(std::ranges::count(findings, "error", [](const json& one) { return one.at("severity"); }), 1);
    }

    void filesMayShrinkAndVanishMeanwhile()
    {
        const PythonEnv env;
        fill(env);
        const auto bytes = env.read("/usr/lib/x86_64-linux-gnu/libm.so.6");
        const std::jthread installer([&](const std::stop_token& stop) {
            for (unsigned round = 0; !stop.stop_requested(); ++round) {
                env.write(env.site(fmt::format("good/lib{}.so", round % 8)), bytes);
                const auto other = env.site(fmt::format("good/lib{}.so", (round + 4) % 8));
                std::error_code absent;
                std::filesystem::resize_file(other, round % 5000, absent);
            }
        });
        for (int i = 0; i < 20; ++i) {
            const auto ran = env.ldscope({"check", "venv"});
            QVERIFY2(ran.exitCode == 1 && ran.out.contains("libgone.so"), ran.err.c_str());
        }
    }

    void hostileNamesStayText()
    {
        const PythonEnv env;
        const std::string name = "lib\x1b[2J$(touch owned)<script>\".so";
        env.extension("bad._core", callsWork,
                      {env.library(env.site("bad/$(touch owned)/" + name), "int work(void) { return 1; }")});
        env.package("bad", "from . import _core\n");
        env.install("bad", "1.0");
        for (const Strings& call : {Strings{"check"},
                                    {"check", "--all"},
                                    {"check", "--markdown"},
                                    {"check", "--html"},
                                    {"tree"},
                                    {"tree", "--dot"}}) {
            auto words = call;
            words.emplace_back("venv");
            const auto out = env.ldscope(words).out;
            QVERIFY2(out.contains("touch") && !out.contains('\x1b'), out.c_str());
        }
        QVERIFY(!env.ldscope({"check", "venv", "--html"}).out.contains("<script>\""));
        const auto commands = env.check()->findings.at(0).commands;
        QVERIFY(!commands.empty());
        const auto cured = env.run({"/bin/sh", "-c", join(commands, "\n") + "\nvenv/bin/python -B -c 'import bad'"});
        QCOMPARE(cured.exitCode, 0);
        QVERIFY(!std::filesystem::exists(env.path("owned")));
    }
};

QTEST_GUILESS_MAIN(CheckCommandTest)
#include "check_command_test.moc"
