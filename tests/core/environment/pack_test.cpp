#include "core/report/json.h"
#include "tests/support/outcome.h"
#include "tests/support/python_env.h"
#include "tests/support/windows_files.h"
#include "tests/support/zip_files.h"

#include <QFileInfo>
#include <QTest>
#include <nlohmann/json.hpp>

using namespace ldscope;
using namespace ldscope::test;

namespace {

Ran pack(const Workshop& dir, const std::string& environment, const Variables& variables = {},
         const std::string& output = "pack.zip")
{
    return dir.run(
        {toolchainProgram("python"), "-ISB", sourcePath("packaging/ldscope_pack.py"), environment, "-o", output},
        variables);
}

AnalysisPtr packed(const Workshop& dir, const std::string& environment, const Variables& variables = {})
{
    const auto ran = pack(dir, environment, variables);
    if (ran.exitCode != 0 || !ran.err.empty() || !ran.out.contains("holds code"))
        throw std::runtime_error(ran.out + ran.err);
    return mustAnalyze({.target = dir.path("pack.zip")});
}

std::string machO(const Workshop& dir, const std::string& name, std::string_view source, const Strings& flags)
{
    auto file = dir.write(name, "");
    Strings command{toolchainProgram("clang"),
                    "--no-default-config",
                    "--target=arm64-apple-macos12",
                    "-fuse-ld=lld",
                    "-nostdlib",
                    "-dynamiclib",
                    dir.write("source.c", source),
                    "-o",
                    file};
    command.insert(command.end(), flags.begin(), flags.end());
    dir.mustRun(command);
    return file;
}

} // namespace

class PackTest : public QObject {
    Q_OBJECT
private slots:
    void itTellsWhichToolManagesTheEnvironment()
    {
        const Workshop dir;
        dir.write("p/.venv/pyvenv.cfg", "version = 3.11.2\n");
        dir.write("p/pdm.lock", "private");
        dir.write("p/pyproject.toml", "private");
        const auto venv = packed(dir, dir.path("p/.venv"));
        QCOMPARE(venv->environment.installation.project.value().tool, Project::Tool::Pdm);
        for (const auto* file : {"p/pdm.lock", "p/pyproject.toml"})
            QVERIFY(!venv->environment.source->readText(dir.path(file)).value().contains("private"));

        const Workshop other;
        const auto history = other.write("e/conda-meta/history", "# cmd: /opt/conda/bin/mamba install private\n");
        const auto prefix = packed(other, other.path("e"));
        QCOMPARE(prefix->environment.source->readText(history).value(), "# cmd: mamba\n");
    }

    void aWindowsVenvBringsItsBaseAndItsEditableInstalls()
    {
        const Workshop dir;
        buildWindowsPython(dir, "py");
        dir.write("env/pyvenv.cfg", "home = " + dir.path("py") + "\ninclude-system-site-packages = false\n");
        dir.write("env/Scripts/python.exe", dir.read("py/python.exe"));
        dir.write("env/Lib/site-packages/p.pth", dir.path("project") + "\n");
        dir.write("project/p/__init__.py", "from . import _m\nopen('ran', 'w')\n");
        dir.write("project/notes.txt", "private");
        buildPe(dir, "project/p/_m.pyd", {.exports = {"PyInit__m"}, .imports = {{"gone.dll", {"f"}}}});

        const auto live = mustAnalyze({.target = dir.path("env")});
        QCOMPARE(kindsOf(*live), "error library-missing");
        const auto copy = packed(dir, dir.path("env/Scripts/python.exe"));
        QCOMPARE(toText(toJson(copy->findings)), toText(toJson(live->findings)));
        QCOMPARE(outcomeOf(*copy), outcomeOf(*live));
        QVERIFY(!copy->environment.source->isFile(dir.path("project/notes.txt")));
        QVERIFY(!QFileInfo::exists(dir.path("ran").c_str()));
    }

    void aMacsOutsideLibrariesAndVariablesComeAlong()
    {
        const Workshop dir;
        const auto library = [&](const std::string& name, const std::string& installName, const std::string& symbol) {
            return machO(dir, name, "int " + symbol + ";", {"-install_name", installName});
        };
        dir.link("brew/opt/a", "../Cellar/a");
        dir.write("site-packages/p/__init__.py", "from . import _m\n");
        machO(dir, "site-packages/p/_m.so", "extern int a, b, c; int PyInit__m(void) { return a + b + c; }",
              {library("brew/Cellar/a/liba.dylib", dir.path("brew/opt/a/liba.dylib"), "a"),
               library("vendor/libb.dylib", "@rpath/libb.dylib", "b"), library("extra/libc1.dylib", "libc1.dylib", "c"),
               "-Wl,-rpath," + dir.path("vendor")});
        const Variables variables{{"DYLD_LIBRARY_PATH", dir.path("extra")}, {"API_TOKEN", "secret"}};
        const auto copy = packed(dir, dir.path("site-packages"), variables);
        QCOMPARE(verdictOf(*copy, "p._m"), "loads");
        QVERIFY(!copy->target.variables.contains("API_TOKEN"));
        QCOMPARE(verdictOf(*packed(dir, dir.path("site-packages")), "p._m"), "fails");
    }

    void credentialsStayBehind()
    {
        const PythonEnv env;
        const auto file = env.write(env.site("p-1.dist-info/direct_url.json"), "{\"url\": \"https://me:word@host/p\"}");
        const auto variables = env.write("venv/conda-meta/state", R"({"env_vars": {"TOKEN": "secret"}})");
        const auto copy = packed(env, env.root())->environment.source;
        QVERIFY(copy->readText(file).value().contains("\"https://host/p\""));
        QVERIFY(!copy->isFile(variables));
    }

    void itNamesTheInterpreterAmongSeveral()
    {
        const Workshop dir;
        buildWindowsPython(dir, "py");
        dir.write("py/python3.11t.exe", dir.read("py/python.exe"));
        dir.write("py/python311t.dll", dir.read("py/python311.dll"));
        QVERIFY(packed(dir, dir.path("py/python3.11t.exe"))->environment.interpreter->freeThreaded);
        QVERIFY(!packed(dir, dir.path("py"))->environment.interpreter->freeThreaded);
    }

    void itAsksMacOsForItsRealVersion()
    {
        const Workshop dir;
        dir.write("site-packages/keep.py", "");
        dir.program("bin/sw_vers", R"(#include <stdio.h>
#include <stdlib.h>
int main(void) { puts(getenv("SYSTEM_VERSION_COMPAT") ? "26.1" : "10.16"); })");
        const std::string script = R"(import platform, runpy, sys, zipfile
told = sys.argv.pop()
platform.mac_ver = lambda: (told, (), "")
del sys.argv[0]
runpy.run_path(sys.argv[0])["main"]()
print(zipfile.ZipFile("environment.zip").read("ldscope-pack.txt").decode()))";
        const auto records = [&](const std::string& told, const std::string& path, const std::string& version) {
            return dir
                .run({toolchainProgram("python"), "-IB", "-c", script, sourcePath("packaging/ldscope_pack.py"),
                      "site-packages", told},
                     {{"PATH", dir.path(path)}})
                .out.contains("\nos-version=" + version + "\n");
        };
        QVERIFY(records("10.16", "bin", "26.1"));
        QVERIFY(records("16.0", "bin", "26.1"));
        QVERIFY(records("14.5", "bin", "14.5"));
        QVERIFY(records("10.16", "nowhere", ""));
    }

    void aFalseMacOsVersionInAnOlderPackIsNotBelieved()
    {
        const Workshop dir;
        machO(dir, "_m.so", "int PyInit__m(void) { return 0; }", {});
        const auto zip =
            buildZip(dir, "old.zip",
                     {{"ldscope-pack.txt", "format=1\ntarget=/site-packages\nos=macOS\nos-version=10.16\n"},
                      {"root/site-packages/_m.so", dir.read("_m.so")}});
        QCOMPARE(kindsOf(*mustAnalyze({.target = zip})), "");
    }

    void itRunsFromAPipeAndFromInsideTheEnvironment()
    {
        const Workshop dir;
        dir.write("env/pyvenv.cfg", "version = 3.11.2\n");
        const auto ran = dir.run({"/bin/sh", "-c", R"(cd env && "$0" - . <"$1")", toolchainProgram("python"),
                                  sourcePath("packaging/ldscope_pack.py")});
        QVERIFY2(ran.exitCode == 0, ran.err.c_str());
        QCOMPARE(mustAnalyze({.target = dir.path("environment.zip")})->environment.root, dir.path("env"));
    }

    void refusals()
    {
        const Workshop dir;
        dir.write("env/pyvenv.cfg", "");
        QVERIFY(pack(dir, "nowhere").err.contains("nowhere: no such file or folder"));
        QVERIFY(pack(dir, "env", {}, "env/pack.zip").err.contains("inside the environment"));
        QCOMPARE(pack(dir, "env", {}, "no/such/pack.zip").exitCode, 2);
    }

    void aRealMacPrefixGivesTheSameFindings()
    {
        const auto prefix = downloadPath("environments/osx-arm64-stale");
        if (!QFileInfo::exists(prefix.c_str()))
            QSKIP("NO REAL MACOS PREFIX: run scripts/fetch_macos_cases.sh");
        const Workshop dir;
        const auto live = mustAnalyze({.target = prefix});
        const auto copy = packed(dir, prefix);
        QVERIFY(!live->findings.empty());
        QCOMPARE(outcomeOf(*copy), outcomeOf(*live));
        QCOMPARE(toText(toJson(copy->findings)), toText(toJson(live->findings)));
    }
};

QTEST_GUILESS_MAIN(PackTest)
#include "pack_test.moc"
