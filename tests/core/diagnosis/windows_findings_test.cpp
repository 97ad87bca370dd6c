#include "core/snapshot/snapshot.h"
#include "tests/support/python_env.h"
#include "tests/support/windows_files.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// A drive with a Python in \py and a venv of it in \env.
class Drive : public Workshop {
public:
    Drive()
    {
        buildWindowsPython(*this, "py");
        write("env/pyvenv.cfg", "home = c:\\PY\r\ninclude-system-site-packages = false\r\nversion = 3.11.9\r\n");
        write("env/Scripts/python.exe", read("py/python.exe"));
        write("Windows/System32/kernel32.dll", "");
    }

    void package(const std::string& name, std::vector<PeImports> imports, const std::string& prologue = {},
                 const std::string& linkerVersion = "14.0") const
    {
        write(site + name + "/__init__.py", prologue + "from . import _m\n");
        imports.push_back({"python311.dll", {"PyModule_Create2"}});
        add(name + "/_m.cp311-win_amd64.pyd",
            {.exports = {"PyInit__m"}, .imports = std::move(imports), .linkerVersion = linkerVersion});
    }
    void add(const std::string& name, const PeFile& file) const { buildPe(*this, site + name, file); }
    AnalysisPtr check(const Strings& imports = {}) const
    {
        return mustAnalyze({.target = "/env", .sysroot = path(), .imports = imports});
    }

    std::string site = "env/Lib/site-packages/";
};

const std::string delvewheelPatch = R"(def _delvewheel_patch_1_11_2():
    import os
    if os.path.isdir(found := os.path.join(os.path.dirname(__file__), os.pardir, 'p.libs')):
        os.add_dll_directory(found)
_delvewheel_patch_1_11_2()
)";

} // namespace

class WindowsFindingsTest : public QObject {
    Q_OBJECT
private slots:
    void aMissingDllIsNamedWithItsChain()
    {
        const Drive drive;
        drive.package("p", {{"mid.dll", {"f"}}});
        drive.add("p/mid.dll", {.exports = {"f"}, .imports = {{"leaf.dll", {"g"}}}});
        const auto analysis = drive.check();
        QCOMPARE(analysis->environment.interpreter->path, "/py/python.exe");
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        const auto& finding = analysis->findings[0];
        QVERIFY(finding.summary.contains("leaf.dll"));
        QCOMPARE(finding.binaries,
                 (Strings{"Lib/site-packages/p/mid.dll", "Lib/site-packages/p/_m.cp311-win_amd64.pyd"}));
        QCOMPARE(finding.loaderMessage, "DLL load failed while importing _m: The specified module could not be found.");
    }

    void theFirstImportThatFailsIsTheOneNamed()
    {
        const Drive drive;
        drive.package("p", {{"gone.dll", {"f"}}}, "from . import first, second\n");
        for (const auto* name : {"p/first.py", "p/second.py"})
            drive.write(drive.site + name, "import p._m\n");
        QVERIFY(textOf(drive.check()->findings.at(0)).contains("p.first (line 1) loads _m."));
    }

    void bundledDllsNeedTheirFolderAdded()
    {
        const Drive drive;
        drive.add("p.libs/Dep.dll", {.exports = {"f"}});
        drive.package("p", {{"DEP.dll", {"f"}}});
        const auto analysis = drive.check();
        QCOMPARE(kindsOf(*analysis), "error library-not-on-path");
        QVERIFY(analysis->findings[0].fix.contains("add_dll_directory"));
        drive.package("p", {{"DEP.dll", {"f"}}}, delvewheelPatch);
        QCOMPARE(kindsOf(*drive.check()), "");
    }

    void aFolderThatIsAddedAtStartUpServesEveryImport()
    {
        const Drive drive;
        drive.add("shared_dlls/dep.dll", {.exports = {"f"}});
        drive.package("p", {{"dep.dll", {"f"}}});
        drive.write(drive.site + "tools/lib/boot.py",
                    "import os, shared_dlls\nfor path in shared_dlls.__path__:\n    os.add_dll_directory(path)\n");
        QCOMPARE(kindsOf(*drive.check()), "error library-not-on-path");
        drive.write(drive.site + "p.pth", "tools\\lib\r\nimport boot\r\n");
        const auto analysis = drive.check();
        QCOMPARE(kindsOf(*analysis), "");
        const auto snapshot = drive.write("env.ldscope", makeSnapshot(analysis->target).value());
        QCOMPARE(verdictOf(*mustAnalyze({.target = snapshot}), "p._m"), "loads");
    }

    void aLoopOverAFoldersDllsLoadsEach()
    {
        const Drive drive;
        drive.add("p/lib/dep.dll", {.exports = {"f"}});
        drive.package("p", {{"dep.dll", {"f"}}},
                      "import ctypes, glob, os\n"
                      "for dll in glob.glob(os.path.join(os.path.dirname(__file__), 'lib', '*.dll')):\n"
                      "    ctypes.WinDLL(dll)\n");
        QCOMPARE(kindsOf(*drive.check()), "");
    }

    void anMsvcNameWithOtherParametersIsDrift()
    {
        const Drive drive;
        drive.add("p/dep.dll", {.exports = {"?scale@geo@@YANN_N@Z"}});
        drive.package("p", {{"dep.dll", {"?scale@geo@@YANN@Z"}}});
        const auto analysis = drive.check();
        QCOMPARE(kindsOf(*analysis), "error signature-drift");
        QCOMPARE(analysis->findings[0].symbols.at(0).nearest, "?scale@geo@@YANN_N@Z");
    }

    void aMissingOrdinalNamesItsDll()
    {
        const Drive drive;
        drive.add("p/dep.dll", {.exports = {"f @1"}});
        drive.package("p", {{"dep.dll", {"#242"}}});
        const auto analysis = drive.check();
        QCOMPARE(kindsOf(*analysis), "error symbol-missing");
        QVERIFY(analysis->findings[0].summary.contains("dep.dll") && analysis->findings[0].summary.contains("242"));
    }

    void twoPackagesWithOneDllNameDependOnOrder()
    {
        const Drive drive;
        drive.add("old/zlib.dll", {.exports = {"f"}});
        drive.add("recent/ZLIB.dll", {.exports = {"f", "g"}});
        drive.package("old", {{"zlib.dll", {"f"}}});
        drive.package("recent", {{"zlib.dll", {"g"}}});
        QCOMPARE(kindsOf(*drive.check()), "warning load-order");
        QCOMPARE(kindsOf(*drive.check({"old", "recent"})), "error load-order");
    }

    void unusableFiles()
    {
        const Drive drive;
        drive.package("p", {{"dep.dll", {"f"}}});
        drive.add("p/dep.dll", {.exports = {"f"}, .machine = Machine::X86});
        QCOMPARE(kindsOf(*drive.check()), "error wrong-architecture");
        drive.add("p/dep.dll", {.exports = {"f"}});
        drive.write(drive.site + "p/dep.dll", drive.read(drive.site + "p/dep.dll").substr(0, 1100));
        QCOMPARE(kindsOf(*drive.check()), "error corrupt-file");
        drive.library(drive.site + "p/dep.dll", "");
        QCOMPARE(kindsOf(*drive.check()), "error wrong-format");
    }

    void aModuleForAnotherPython()
    {
        const Drive drive;
        drive.write(drive.site + "p/__init__.py", "from . import _m\n");
        drive.add("p/_m.pyd", {.exports = {"PyInit__m"}, .imports = {{"python39.dll", {"PyModule_Create2"}}}});
        const auto missing = drive.check();
        QCOMPARE(kindsOf(*missing), "error python-abi-mismatch");
        QVERIFY(missing->findings[0].summary.contains("3.9"));
        drive.add("p/python39.dll", {.exports = {"PyModule_Create2"}});
        const auto conflicting = drive.check();
        QCOMPARE(kindsOf(*conflicting), "error python-abi-mismatch");
        QVERIFY(conflicting->findings[0].summary.contains("3.9"));
    }

    void theRuntimeIsMissingThenOldThenRiskyThenFine()
    {
        const Drive drive;
        drive.package("p", {{"MSVCP140.dll", {"_Mtx_lock", "_Thrd_sleep_for"}}}, {}, "14.44");
        const auto missing = drive.check();
        QCOMPARE(kindsOf(*missing), "error library-missing");
        QVERIFY(missing->findings[0].fix.contains("Visual C++ Redistributable"));

        const auto with = [&](const Strings& exports, const std::string& version) {
            buildPe(drive, "Windows/System32/msvcp140.dll", {.exports = exports, .fileVersion = version});
            return drive.check();
        };
        const auto old = with({"_Mtx_lock"}, "14,16,27012,6");
        QCOMPARE(kindsOf(*old), "error runtime-too-old");
        QVERIFY(old->findings[0].summary.contains("14.16.27012.6"));
        QCOMPARE(kindsOf(*with({"_Mtx_lock", "_Thrd_sleep_for"}, "14,38,0,0")), "warning runtime-too-old");
        QCOMPARE(kindsOf(*with({"_Mtx_lock", "_Thrd_sleep_for"}, "14,44,0,0")), "");
    }

    void aDebugRuntimeIsNeverAssumed()
    {
        const Drive drive;
        drive.package("p", {{"ucrtbased.dll", {"f"}}});
        drive.remove("Windows/System32");
        const auto analysis = drive.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        QVERIFY(analysis->findings[0].summary.contains("only with Visual Studio"));
    }
};

QTEST_GUILESS_MAIN(WindowsFindingsTest)
#include "windows_findings_test.moc"
