#include "core/snapshot/snapshot.h"
#include "core/source/folder_source.h"
#include "tests/core/simulation/simulated_env.h"
#include "tests/support/outcome.h"
#include "tests/support/zip_files.h"

#include <QTest>
#include <fmt/format.h>

using namespace ldscope;
using namespace ldscope::test;

namespace {

void addNativePackage(const PythonEnv& env)
{
    env.package("fast", "from ._core import *\n");
    env.extension("fast._core");
    env.install("fast", "1.0");
}

AnalysisPtr checkFrom(const PythonEnv& env, const std::string& folder, const Strings& imports = {})
{
    return analyze({.source = openFolder(), .path = env.root(), .workingDirectory = folder}, {.imports = imports})
        .value();
}

Strings outcomeOfSnapshot(const PythonEnv& env)
{
    const Request request{.target = env.root()};
    const auto file = env.write("env.ldscope", makeSnapshot(openTarget(request).value(), request).value());
    return outcomeOf(*mustAnalyze({.target = file}));
}

// What is left in site-packages of a project in `src`, but for its finder.
void addEditableRecord(const PythonEnv& env)
{
    env.write("src/lib/__init__.py", "from ._core import *\n");
    env.write(env.site("lib-1.0.dist-info/METADATA"), "Name: lib\nVersion: 1.0\n");
    env.write(env.site("lib-1.0.dist-info/direct_url.json"),
              fmt::format(R"({{"dir_info": {{"editable": true}}, "url": "file://{}"}})", env.path("src")));
}

std::string wheelOf(const Workshop& dir, const std::string& tag, const std::string& module)
{
    return buildWheel(dir, "p-1.0-cp38-abi3-" + tag + ".whl",
                      {{"p/__init__.py", "from . import _m\n"}, {"p/_m.abi3.so", dir.read(module)}});
}

} // namespace

// Faults in how packages came to be where they are.
class InstallationTest : public QObject {
    Q_OBJECT
private slots:
    void anOverwrittenProviderNamesBothOwners()
    {
        const PythonEnv env;
        const auto library = env.library(env.site("shared/libcomm.so.2"), "int commSplit(void) { return 0; }");
        env.install("comm_new", "2.0", {}, {"shared"});
        env.package("app", "from . import _ext\n");
        env.extension("app._ext", "int commSplit(void); int use(void) { return commSplit(); }",
                      {library, "-Wl,-rpath,$ORIGIN/../shared"});
        env.install("app", "1.0");
        env.library(library, "int commInit(void) { return 0; }");
        env.install("comm_old", "1.0", {}, {"shared"});

        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error stale-file");
        const auto& finding = analysis->findings.front();
        QVERIFY(finding.summary.starts_with("comm_new 2.0 and comm_old 1.0 both install libcomm.so.2"));
        QVERIFY(finding.commands.at(0).ends_with("comm_new==2.0"));
        QCOMPARE(env.importError("app"), "ImportError: " + finding.loaderMessage);
    }

    void twoReleasesMayShareOnlyTheLink()
    {
        const PythonEnv env;
        const Strings soname{"-Wl,-soname,libdb.so.0"};
        const auto newer = env.library(env.site("shared/libdb.so.0.9"), "int db_new(void) { return 0; }", soname);
        env.link(env.site("shared/libdb.so.0"), "libdb.so.0.8");
        env.library(env.site("shared/libdb.so.0.8"), "int db_old(void) { return 0; }", soname);
        env.write(env.site("libdb-9.dist-info/RECORD"), "shared/libdb.so.0,,\nshared/libdb.so.0.9,,\n");
        env.write(env.site("db-8.dist-info/RECORD"), "shared/libdb.so.0,,\nshared/libdb.so.0.8,,\n");
        env.package("app", "from . import _ext\n");
        env.extension("app._ext", "int db_new(void); int use(void) { return db_new(); }",
                      {newer, "-Wl,-rpath,$ORIGIN/../shared"});
        QCOMPARE(kindsOf(*env.check()), "error stale-file");
    }

    void twoOwnersAreAWarningOnlyIfTheirFilesDiffer()
    {
        const PythonEnv env;
        addNativePackage(env);
        env.install("fast_gpu", "1.0", {}, {"fast"});
        QCOMPARE(kindsOf(*env.check()), "");
        env.extension("fast._core", definesF);
        env.install("fast_gpu", "1.0", {}, {"fast"});
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning stale-file");
        QVERIFY(textOf(analysis->findings.front()).contains("The file is the one from fast_gpu 1.0."));
    }

    void aWheelIsHeldToTheLibstdcxxOfItsTag()
    {
        const Workshop dir;
        const auto module = dir.cxxLibrary(
            "_m.abi3.so", "#include <string>\nvoid grow(std::string& s) { s.append(\"x\"); }" + initFunction("_m"));
        const auto analysis = mustAnalyze({.target = wheelOf(dir, "manylinux1_x86_64", module)});
        QCOMPARE(kindsOf(*analysis), "error runtime-too-old");
        QVERIFY(analysis->findings.front().summary.contains("GLIBCXX_3.4.21"));
        QCOMPARE(kindsOf(*mustAnalyze({.target = wheelOf(dir, "manylinux_2_28_x86_64", module)})), "");
    }

    void aWheelForMuslMayNotNeedGlibcsSymbols()
    {
        const Workshop dir;
        const auto kindsWith = [&](const std::string& attribute) {
            const auto module = dir.library(
                "_m.abi3.so",
                attribute + " int __cxa_thread_atexit_impl(void); int use(void) { return __cxa_thread_atexit_impl(); }"
                    + initFunction("_m"),
                {"-nostdlib"});
            return kindsOf(*mustAnalyze({.target = wheelOf(dir, "musllinux_1_2_x86_64", module)}));
        };
        QCOMPARE(kindsWith(""), "error wrong-libc");
        QCOMPARE(kindsWith("__attribute__((weak))"), "");
    }

    void aStandardModuleThatWasNotBuilt()
    {
        const Workshop dir;
        dir.program("py/bin/python3.11",
                    "void PyInit__io(void) {} void PyModuleDef_Init(void) {} int main(void) { return 0; }",
                    {"-rdynamic"});
        dir.write("py/lib/python3.11/os.py", "");
        dir.write("py/lib/python3.11/sqlite3/__init__.py", "from _sqlite3 import *\n");
        for (const std::string name : {"_json", "_ssl", "_bz2", "_lzma", "_ctypes"})
            dir.library("py/lib/python3.11/lib-dynload/" + name + ".so", initFunction(name));
        const auto kindsWith = [&](std::string_view code) {
            dir.write("py/lib/python3.11/site-packages/notes/__init__.py", code);
            return kindsOf(*mustAnalyze({.target = dir.path("py")}));
        };
        QCOMPARE(kindsWith("try:\n    import sqlite3\nexcept ImportError:\n    pass\n"), "warning extension-missing");
        QCOMPARE(kindsWith("import sqlite3\n"), "error extension-missing");
    }

    void aModuleThatNeedsNumpyWhereThereIsNone()
    {
        const PythonEnv env;
        env.package("arrays", "from . import _fast\n");
        env.extension("arrays._fast", R"(const char* message = "numpy.core.multiarray failed to import";)");
        env.install("arrays", "1.0", {"numpy>=1.21"});
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error extension-missing");
        QVERIFY(analysis->findings.front().commands.at(0).ends_with("'numpy>=1.21'"));
        env.install("arrays", "1.0", {"numpy; extra == 'arrays'"});
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void aLinkerScriptIsNotCorrupt()
    {
        const PythonEnv env;
        env.package("app", "import ctypes\nctypes.CDLL('libc.so')\n");
        QVERIFY(env.importError("app").contains("invalid ELF header"));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-not-on-path");
        QVERIFY(analysis->findings.front().summary.starts_with("app opens libc.so"));
        QVERIFY(analysis->findings.front().fix.starts_with("Open libc.so.6"));
    }

    void iteratorsOfTwoStandardLibrariesAreNoDrift()
    {
        const PythonEnv env;
        const auto library = env.cxxLibrary(env.site("app/libsum.so"),
                                            "namespace std { inline namespace __1 { template <class T> struct "
                                            "__wrap_iter {}; } } int sum(std::__wrap_iter<int*>) { return 0; }");
        env.package("app", "from . import _ext\n");
        env.cxxExtension("app._ext",
                         "#include <vector>\nint sum(std::vector<int>::iterator); int use() { return sum({}); }",
                         {library, "-Wl,-rpath,$ORIGIN"});
        QCOMPARE(kindsOf(*env.check()), "error stdlib-mismatch");
    }

    void pythonPathLeadsToAnotherPythonsPackage()
    {
        const PythonEnv env;
        addNativePackage(env);
        env.write("old/fast/__init__.py", "from ._core import *\n");
        env.library("old/fast/_core.cpython-39-x86_64-linux-gnu.so", initFunction("_core"));
        env.write("old/build/libnot_importable.so", "junk");
        const Variables variables{{"PYTHONPATH", env.path("old")}};
        const auto analysis = env.check(variables);
        QCOMPARE(kindsOf(*analysis), "error python-abi-mismatch");
        QCOMPARE(analysis->findings.front().commands, Strings{"unset PYTHONPATH"});
        QCOMPARE(env.importError("fast", variables),
                 "ModuleNotFoundError: " + analysis->findings.front().loaderMessage);
    }

    void pythonPathLeadsToTheSources()
    {
        const PythonEnv env;
        addNativePackage(env);
        env.write("checkout/fast/__init__.py", "from ._core import *\n");
        const Variables variables{{"PYTHONPATH", env.path("checkout")}};
        const auto analysis = env.check(variables);
        QCOMPARE(kindsOf(*analysis), "error package-shadowed");
        QCOMPARE(env.importError("fast", variables),
                 "ModuleNotFoundError: " + analysis->findings.front().loaderMessage);
    }

    void theWorkingDirectoryHidesAPackage()
    {
        const PythonEnv env;
        addNativePackage(env);
        env.write("fast/notes.txt", "");
        QCOMPARE(env.importError("fast._core"), "");
        QCOMPARE(kindsOf(*checkFrom(env, env.path())), "");
        QCOMPARE(kindsOf(*checkFrom(env, env.site())), "");

        env.write("fast/__init__.py", "from ._core import *\n");
        QVERIFY(!env.importError("fast").empty());
        QCOMPARE(kindsOf(*checkFrom(env, env.path())), "warning package-shadowed");
        QCOMPARE(kindsOf(*checkFrom(env, env.path(), {"fast"})), "error package-shadowed");

        env.library("fast/_core" + env.suffix(), initFunction("_core"));
        QCOMPARE(kindsOf(*checkFrom(env, env.path())), "");
    }

    void anEditableInstallOfScikitBuildCore()
    {
        const PythonEnv env;
        addEditableRecord(env);
        env.write(env.site("_lib_editable.pth"), "import _lib_editable\n" + env.path("src") + "\n");
        env.write(env.site("_lib_editable.py"),
                  fmt::format("def install(*settings):\n    pass\n\ninstall({{'lib': '{}'}}, {{'lib._core': "
                              "'lib/_core{}'}}, None, False)\n",
                              env.path("src/lib/__init__.py"), env.suffix()));
        env.extension("lib._core");
        QCOMPARE(kindsOf(*env.check()), "");
        env.extension("lib._core", callsF);
        QCOMPARE(kindsOf(*env.check()), "error symbol-missing");
        QCOMPARE(outcomeOfSnapshot(env), outcomeOf(*env.check()));
    }

    void anEditableInstallOfMesonPython()
    {
        const PythonEnv env;
        addEditableRecord(env);
        env.write(env.site("_lib_editable_loader.py"),
                  fmt::format("def init():\n    finder = MesonpyMetaFinder(\n        'lib',\n        {{'lib'}},\n      "
                              "  '{}',\n        ['ninja'],\n    )\n",
                              env.path("src/build")));
        const auto module = env.library("src/build/_core" + env.suffix(), initFunction("_core"));
        env.write("src/build/meson-info/intro-install_plan.json",
                  fmt::format(R"({{"targets": {{"{}": {{"destination": "{{py_platlib}}/lib/_core{}"}}}},)"
                              R"("python": {{"{}": {{"destination": "{{py_platlib}}/lib/__init__.py"}}}}}})",
                              module, env.suffix(), env.path("src/lib/__init__.py")));
        QCOMPARE(verdictOf(*env.check(), "lib._core"), "loads");
        QCOMPARE(ownerOf(*env.check(), "lib._core"), "lib 1.0");
        env.library(module, std::string(callsF) + initFunction("_core"));
        QCOMPARE(kindsOf(*env.check()), "error symbol-missing");
        QCOMPARE(outcomeOfSnapshot(env), outcomeOf(*env.check()));
    }

    void anEditableInstallOfMaturin()
    {
        const PythonEnv env;
        addEditableRecord(env);
        env.write(env.site("lib.pth"), env.path("src"));
        env.library("src/lib/_core" + env.suffix(), initFunction("_core"));
        env.write("src/target/CACHEDIR.TAG", "");
        env.write("src/target/debug/libhalf_built.so", "junk");
        QCOMPARE(env.importError("lib"), "");
        QCOMPARE(kindsOf(*env.check()), "");
        QCOMPARE(ownerOf(*env.check(), "lib._core"), "lib 1.0");
    }
};

QTEST_GUILESS_MAIN(InstallationTest)
#include "installation_test.moc"
