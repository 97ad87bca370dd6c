#include "core/snapshot/snapshot.h"
#include "tests/core/simulation/simulated_env.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

const std::string prelude = "import ctypes, ctypes.util, importlib, os, sys\nhere = os.path.dirname(__file__)\n";

const std::string plainTurn = "        try:\n            return ctypes.CDLL(path)\n"
                              "        except OSError:\n            pass\n";

// pkg/libvariantN.so needs libavutil.so.N, which is there only for `working`. `turn` tries the variant at `path`.
void addVariants(const PythonEnv& env, int working, const std::string& turn = plainTurn)
{
    env.package("pkg",
                prelude + "def load():\n    for major in (93, 92, 91):\n"
                    + "        path = f'{here}/libvariant{major}.so'\n" + turn
                    + "    else:\n        raise RuntimeError('No variant loads.')\nlibrary = load()\n");
    for (const int major : {91, 92, 93}) {
        const auto soname = "libavutil.so." + std::to_string(major);
        const auto needed = env.library(major == working ? env.site("pkg/" + soname) : "elsewhere/" + soname, definesF,
                                        {"-Wl,-soname," + soname});
        env.library(env.site("pkg/libvariant" + std::to_string(major) + ".so"), callsF, {needed, "-Wl,-rpath,$ORIGIN"});
    }
    env.install("pkg", "1.0");
}

} // namespace

// What packages load by their own code. Most cases are also imported by the real Python.
class EvaluatedLoadsTest : public QObject {
    Q_OBJECT

private slots:
    void aFailedSearchNamesTheLibraryAndQuotesThePackage()
    {
        const PythonEnv env;
        env.package("pkg",
                    prelude
                        + "path = os.environ.get('PKG_LIBRARY') or ctypes.util.find_library('dmtx-99')\n"
                          "if path is None:\n    raise OSError('Please install dmtx')\nctypes.CDLL(path)\n");
        env.install("pkg", "1.0");
        QCOMPARE(env.importError("pkg"), "OSError: Please install dmtx");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        const auto text = textOf(analysis->findings.front());
        for (const auto* part : {"pkg 1.0 needs libdmtx", "(line 5) then raises OSError: Please install dmtx",
                                 "PKG_LIBRARY", "libdmtx-dev on Debian"})
            QVERIFY2(text.contains(part), text.c_str());
    }

    void aModuleThatOnlyStartupCodeFindsIsNotCalledAbsent()
    {
        const PythonEnv env;
        env.write(env.site("hidden/inner.py"), "");
        const auto setting = env.write("setting", env.site("hidden"));
        env.write(env.site("hook.pth"), "import sys; sys.path.append(open('" + setting + "').read())\n");
        QCOMPARE(env.importError("inner"), "");
        Request request{.target = env.root(), .imports = {"inner"}};
        const auto refusal = analyze(request).error().message;
        QVERIFY2(refusal.contains("hook.pth") && refusal.contains("PYTHONPATH"), refusal.c_str());
        request.variables["PYTHONPATH"] = env.site("hidden");
        QCOMPARE(kindsOf(*mustAnalyze(request)), "");
    }

    void aListedLibraryOfAnyNameThatIsGoneIsAWarning()
    {
        const PythonEnv env;
        env.package("pkg");
        const auto library = env.library(env.site("pkg/x86_64-linux/solver.so"), definesF);
        env.write(env.site("pkg/solve.py"), prelude + "ctypes.CDLL(here + '/x86_64-linux/solver.so')\n");
        env.install("pkg", "1.0");
        QCOMPARE(kindsOf(*env.check()), "");
        env.remove(library);
        QCOMPARE(env.importError("pkg"), "");
        QVERIFY(env.importError("pkg.solve").contains("solver.so"));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-missing");
        QCOMPARE(analysis->findings.front().summary, "pkg 1.0 installed solver.so, but the file is gone.");
    }

    void aNativeModuleMayRegisterAnother()
    {
        const PythonEnv env;
        env.package("pkg", "from . import _core\nimport pkg._utils\n");
        env.write(env.site("pkg/_utils.pyi"), "");
        env.install("pkg", "1.0");
        QCOMPARE(kindsOf(*env.check()), "error extension-missing");
        env.extension("pkg._core",
                      "void* PyImport_AddModule(const char*);\n"
                      "__attribute__((constructor)) static void add(void) { PyImport_AddModule(\"pkg._utils\"); }");
        env.install("pkg", "1.0");
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void aLoaderFromATableIsFollowedInAFlatPackage()
    {
        const PythonEnv env;
        std::string imports;
        for (int i = 0; i < 20; ++i)
            imports += "import os\n";
        env.package("pkg", imports + "from pkg.bind import *\n");
        env.write(env.site("pkg/bind.py"), "from pkg.native import library\n");
        env.write(env.site("pkg/native.py"),
                  prelude
                      + "def on_linux():\n    return ctypes.CDLL('libabsent.so')\n"
                        "def pick():\n    return {'linux': on_linux}[sys.platform]()\nlibrary = pick()\n");
        env.install("pkg", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        QCOMPARE("OSError: " + analysis->findings.front().loaderMessage, env.importError("pkg"));
    }

    void aModuleThatAConditionPicksIsCertain()
    {
        const PythonEnv env;
        env.package("pkg", "from . import _plain\nif __package__ or '.' in __name__:\n    from . import _pick\n");
        env.write(env.site("pkg/_pick.py"),
                  "from sys import version_info\nif version_info >= (3, 4):\n    import pkg._core\n");
        env.extension("pkg._plain", "");
        env.extension("pkg._core", callsF,
                      {env.library("elsewhere/libabsent.so", definesF, {"-Wl,-soname,libabsent.so"})});
        env.install("pkg", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        QCOMPARE("ImportError: " + analysis->findings.front().loaderMessage, env.importError("pkg"));
    }

    void aSearchThatTheCodeSurvivesIsNoFinding()
    {
        const PythonEnv env;
        env.package("pkg", prelude + "path = ctypes.util.find_library('dmtx-99')\nlib = path and ctypes.CDLL(path)\n");
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void anOpenedFileThatIsNamedLikeAModule()
    {
        const PythonEnv env;
        env.package("pkg", "import ctypes\nctypes.CDLL(__path__[0] + '/_ops.so')");
        env.library(env.site("pkg/_ops.so"), "int op;");
        env.install("pkg", "1.0");
        env.remove(env.site("pkg/_ops.so"));
        QVERIFY(env.importError("pkg").contains("_ops.so: cannot open"));
        QCOMPARE(countOf(env.check()->findings, Severity::Error), 1U);
    }

    void openingNoneFailsAtTheFirstSymbol()
    {
        const PythonEnv env;
        env.package("pkg",
                    prelude + "lib = ctypes.CDLL(ctypes.util.find_library('gone'))\nlib.gone_init.argtypes = []\n");
        QVERIFY(env.importError("pkg").contains("undefined symbol: gone_init"));
        QCOMPARE(kindsOf(*env.check()), "error library-missing");
    }

    void aHandlerThatRaisesAgainUnderAConditionIsFollowed()
    {
        const PythonEnv env;
        env.package("pkg",
                    "import os\ntry:\n    from . import _lib\nexcept OSError:\n"
                    "    if not os.environ.get('PKG_IGNORE'):\n        raise\n");
        env.write(env.site("pkg/_lib.py"), "import ctypes\nctypes.CDLL('libgone.so.1')\n");
        QVERIFY(env.importError("pkg").contains("libgone.so.1"));
        QCOMPARE(kindsOf(*env.check()), "error library-missing");
    }

    void variantsThatAllFailAreOneError()
    {
        const PythonEnv env;
        addVariants(env, 0);
        QCOMPARE(env.importError("pkg"), "RuntimeError: No variant loads.");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        const auto text = textOf(analysis->findings.front());
        for (const auto* part :
             {"needs FFmpeg", "libavutil.so.93, libavutil.so.92 and libavutil.so.91", "No variant loads."})
            QVERIFY2(text.contains(part), text.c_str());
    }

    void unusedVariantsAreNoFinding()
    {
        // A call that is not followed may raise, so the files cannot prove that the loop ends at the variant that
        // loads.
        const std::string tried = "        try:\n            ctypes.CDLL(path)\n            os.times().count(0)\n";
        for (const auto& turn : {plainTurn, tried + "            return\n        except Exception:\n            pass\n",
                                 tried + "        except Exception:\n            continue\n        break\n"}) {
            const PythonEnv env;
            addVariants(env, 92, turn);
            QCOMPARE(env.importError("pkg"), "");
            const auto analysis = env.check();
            QCOMPARE(kindsOf(*analysis), "");
            QCOMPARE(verdictOf(*analysis, "libvariant92.so"), "loads");
        }
    }

    void aLoopThatNeedsEveryLibraryHasNoVariants()
    {
        const PythonEnv env;
        addVariants(env, 93, "        ctypes.CDLL(path)\n        if os.times().elapsed < 0:\n            break\n");
        QVERIFY(env.importError("pkg").contains("libavutil.so.92"));
        QCOMPARE(kindsOf(*env.check()), "warning library-missing");
    }

    void aBuildForOtherVersionsOfSystemLibrariesIsOneError()
    {
        const PythonEnv env;
        Strings needed;
        for (const std::string soname : {"libexpat.so.99", "libz.so.99"})
            needed.push_back(env.library("elsewhere/" + soname, definesF, {"-Wl,-soname," + soname}));
        env.package("pkg", prelude + "ctypes.CDLL('libexpat.so.1')\nctypes.CDLL('libz.so.1')\nfrom . import _ext\n");
        env.extension("pkg._ext", callsF, {"-Wl,--no-as-needed", needed[0], needed[1]});
        env.install("pkg", "1.0");
        QVERIFY(env.importError("pkg").contains("libexpat.so.99"));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        const auto text = textOf(analysis->findings.front());
        QVERIFY2(text.contains("needs libexpat.so.99 and libz.so.99") && text.contains("another ABI"), text.c_str());
    }

    void aFolderThatIsMergedIntoThePackageHasItsModules()
    {
        const PythonEnv env;
        env.package("pkg",
                    prelude
                        + "globals().update(importlib.import_module('.v' + '2', __package__).__dict__)\n"
                          "import pkg._ext\n");
        env.write(env.site("pkg/v2/__init__.py"), "");
        env.extension("pkg.v2._ext");
        env.install("pkg", "1.0");
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void anotherPackagesModuleCanBeMadeGlobal()
    {
        const PythonEnv env;
        env.package("base", "from . import _base\n");
        env.extension("base._base", definesF);
        env.package("pkg",
                    prelude
                        + "from base import _base\nctypes.CDLL(_base.__file__, ctypes.RTLD_GLOBAL)\n"
                          "from . import _ext\n");
        env.extension("pkg._ext", callsF);
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void aComputedImportOfAnAbsentExtensionIsAnError()
    {
        const PythonEnv env;
        env.package("pkg");
        env.write(env.site("pkg/loader.py"),
                  prelude + "def load_ext(name):\n    return importlib.import_module('pkg.' + name)\n");
        env.write(env.site("pkg/ops.py"), "from .loader import load_ext\next = load_ext('_ext')\n");
        env.install("pkg", "1.0");
        QCOMPARE(env.importError("pkg.ops"), "ModuleNotFoundError: No module named 'pkg._ext'");
        QCOMPARE(kindsOf(*env.check({}, {"pkg.ops"})), "error extension-missing");
    }

    void anImportHookChoosesItsVariant()
    {
        const PythonEnv env;
        env.package("pkg",
                    prelude
                        + "import importlib.util\nclass Finder:\n    @classmethod\n"
                          "    def find_spec(cls, name, path, target=None):\n"
                          "        if name == 'pkg.ext':\n            ctypes.CDLL('libgone.so.1')\n"
                          "            return importlib.util.spec_from_file_location(name, here + '/ext.one"
                        + env.suffix() + "')\nsys.meta_path.append(Finder)\n");
        env.library(env.site("pkg/ext.one" + env.suffix()), initFunction("ext"));
        QVERIFY(env.importError("pkg.ext").contains("libgone.so.1"));
        QCOMPARE(kindsOf(*env.check()), "error library-missing");

        const Variables found{{"LD_LIBRARY_PATH", std::string(parentPath(env.library("lib/libgone.so.1", definesF)))}};
        QCOMPARE(env.importError("pkg.ext", found), "");
        QCOMPARE(kindsOf(*env.check(found)), "");
    }

    void aPreloadInAHandlerRunsOnlyIfTheBodyFails()
    {
        const PythonEnv env;
        const auto right = env.library(env.site("pkg/deps/libdep.so.1"), definesF, {"-Wl,-soname,libdep.so.1"});
        env.library(env.site("pkg/libfirst.so"), "", {"-Wl,--no-as-needed", right});
        env.extension("pkg._ext", callsF, {right});
        env.package("pkg",
                    prelude
                        + "try:\n    ctypes.CDLL(here + '/libfirst.so')\nexcept OSError:\n"
                          "    ctypes.CDLL(here + '/deps/libdep.so.1')\n    ctypes.CDLL(here + '/libfirst.so')\n"
                          "from . import _ext\n");
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check()), "");

        const auto wrong = env.library("old/libdep.so.1", "", {"-Wl,-soname,libdep.so.1"});
        const Variables shadowed{{"LD_LIBRARY_PATH", std::string(parentPath(wrong))}};
        QVERIFY(env.importError("pkg", shadowed).contains("undefined symbol: f"));
        QCOMPARE(kindsOf(*env.check(shadowed)), "error library-shadowed");
    }

    void aLoadThatCannotBeFollowedLeavesWhatDependsOnItUnknown()
    {
        const PythonEnv env;
        env.library(env.site("pkg/libbase.so"), definesF);
        env.extension("pkg._ext", callsF);
        env.package("pkg",
                    prelude
                        + "import codecs\nname = codecs.decode('/yvoonfr.fb', 'rot13')\n"
                          "ctypes.CDLL(here + name, ctypes.RTLD_GLOBAL)\nfrom . import _ext\n");
        QCOMPARE(env.importError("pkg"), "");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "");
        const auto& extension = analysis->binary(analysis->match("pkg._ext").at(0));
        QCOMPARE(extension.verdict, Verdict::Unknown);
        QVERIFY2(extension.reason.contains("pkg (line 5)"), extension.reason.c_str());
    }

    void anOwnLibraryThatIsNotThereIsAWarningEvenIfThatIsCaught()
    {
        const PythonEnv env;
        env.package("pkg",
                    prelude + "try:\n    lib = ctypes.CDLL(here + '/libcpu.so')\nexcept OSError:\n    lib = None\n");
        env.install("pkg", "1.0");
        QCOMPARE(env.importError("pkg"), "");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-missing");
        QVERIFY(analysis->findings.front().summary.contains("libcpu.so"));
    }

    void aCaughtImportThatTheSystemsLibraryIsTooOldForIsAWarning()
    {
        const PythonEnv env;
        const auto withVersion = [&](const std::string& folder, const std::string& version) {
            const auto script = env.write(folder + "/versions", version + " { global: f; };");
            return env.library(folder + "/libsys.so.3", definesF,
                               {"-Wl,-soname,libsys.so.3,--version-script=" + script});
        };
        env.package("pkg", "try:\n    from . import _ext\nexcept ImportError:\n    pass\n");
        env.extension("pkg._ext", callsF, {withVersion("new", "SYS_2"), "-Wl,-rpath," + env.path("old")});
        withVersion("old", "SYS_1");
        env.install("pkg", "1.0");
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check({}, {"pkg"})), "warning version-missing");
        QVERIFY(env.importError("pkg._ext").contains("SYS_2"));
        QCOMPARE(kindsOf(*env.check({}, {"pkg._ext"})), "error version-missing");
    }

    void spareCopiesOfStandardModulesAreNoFinding()
    {
        const PythonEnv env;
        env.extension("payload._ssl", "int PyNothing_New(void); int use(void) { return PyNothing_New(); }");
        env.install("payload", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "");
        QCOMPARE(verdictOf(*analysis, "payload._ssl"), "unknown");
        QCOMPARE(kindsOf(*env.check({}, {"payload._ssl"})), "error symbol-missing");
    }

    void aVersionCheckFailsOnlyForTheWrongVersion()
    {
        const PythonEnv env;
        env.package(
            "pkg",
            "import core\nif core.__version__ != '2.0':\n    raise SystemError(f'{core.__version__} will not do')\n");
        env.install("pkg", "1.0", {"core==2.0"});
        env.package("core", "__version__ = '2.0'\n");
        QCOMPARE(env.importError("pkg"), "");
        QCOMPARE(kindsOf(*env.check()), "");

        env.package("core", "__version__ = '2.10'\n");
        env.install("core", "2.10");
        QCOMPARE(env.importError("pkg"), "SystemError: 2.10 will not do");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error version-check-failed");
        QVERIFY(analysis->findings.front().commands.at(0).ends_with("core==2.0"));
    }

    void onlyAProjectThatIsKnownGetsACommandToInstallIt_data()
    {
        QTest::addColumn<QString>("module");
        QTest::addColumn<QString>("requirement");
        QTest::addColumn<bool>("isKnown");
        QTest::newRow("only imported") << "acme_internal" << "" << false;
        QTest::newRow("from an address") << "acme_internal" << "acme_internal @ file:///acme" << false;
        QTest::newRow("required") << "acme_internal" << "acme_internal" << true;
        QTest::newRow("of an extra") << "acme_internal" << "Acme-Internal; extra == 'all'" << true;
        QTest::newRow("a framework") << "torch" << "" << true;
    }

    void onlyAProjectThatIsKnownGetsACommandToInstallIt()
    {
        QFETCH(QString, module);
        QFETCH(QString, requirement);
        QFETCH(bool, isKnown);
        const auto name = module.toStdString();
        const PythonEnv env;
        env.package("pkg", "import " + name + "\nfrom . import _ext\n");
        env.extension("pkg._ext", callsF,
                      {env.library("elsewhere/libgone.so.1", definesF, {"-Wl,-soname,libgone.so.1"})});
        env.install("pkg", "1.0", requirement.isEmpty() ? Strings() : Strings{requirement.toStdString()});
        QCOMPARE(env.importError("pkg"), "ModuleNotFoundError: No module named '" + name + "'");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        const auto& finding = analysis->findings.front();
        QVERIFY2(finding.fix.contains(name), finding.fix.c_str());
        QCOMPARE(join(finding.commands, "\n").ends_with("install " + name), isKnown);
        QCOMPARE(finding.commands.empty(), !isKnown);
        QCOMPARE(finding.moves.toInstall.empty(), !isKnown);
    }

    void aSnapshotGivesTheSameFindingAndHoldsOnlyWhatWasNeeded()
    {
        const PythonEnv env;
        addVariants(env, 0);
        const auto file = env.site("pkg/__init__.py");
        env.write(file,
                  "'A docstring.'\nimport os\nKEY = 'unrelated'\nos.environ['TOKEN'] = 'planted'\n"
                  "os.environ.update({'A': 'planted'}, B='planted')\nos.environ.setdefault('C', 'planted')\n"
                  "os.putenv('D', 'planted')\nos.getenv('A'), os.getenv('C')\n"
                  "def other():\n    return 'private'\n"
                      + env.read(file));
        const Request request{.target = env.root()};
        const auto stored = env.write("env.ldscope", makeSnapshot(openTarget(request).value(), request, {}).value());
        const auto again = mustAnalyze({.target = stored});
        QCOMPARE(textOf(again->findings.at(0)), textOf(mustAnalyze(request)->findings.at(0)));
        const auto facts = again->environment.source->open(file).value()->readAll(1U << 20U).value();
        QVERIFY(facts.contains("No variant loads."));
        for (const auto* text : {"docstring", "unrelated", "planted", "private"})
            QVERIFY2(!facts.contains(text), text);
    }

    void aFolderIsOnThePathOnlyWhereItWasAdded_data()
    {
        QTest::addColumn<QString>("looks");
        QTest::newRow("import") << "try:\n    import helper\nexcept ImportError:\n    helper = None\n";
        QTest::newRow("find_spec") << "import importlib.util\nhelper = importlib.util.find_spec('helper')\n";
    }

    void aFolderIsOnThePathOnlyWhereItWasAdded()
    {
        QFETCH(const QString, looks);
        const PythonEnv env;
        const std::string adds = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/vendor')\n";
        const auto loads =
            looks.toStdString() + "import ctypes\nif helper is not None:\n    ctypes.CDLL('libgone.so.1')\n";
        env.package("first", adds + "import helper\n");
        env.write(env.site("first/vendor/helper.py"), "");
        env.package("second", loads);
        QCOMPARE(env.importError("second"), "");
        QCOMPARE(kindsOf(*env.check()), "");

        env.package("second", adds + loads);
        env.write(env.site("second/vendor/helper.py"), "");
        QVERIFY(env.importError("second").contains("libgone.so.1"));
        QCOMPARE(kindsOf(*env.check()), "error library-missing");
        env.package("first", "");
        QCOMPARE(kindsOf(*env.check()), "error library-missing");
    }

    void aLoaderOfAnotherPackageIsFollowed_data()
    {
        QTest::addColumn<QString>("file");
        QTest::newRow("a package") << "finder/__init__.py";
        QTest::newRow("a module") << "finder.py";
    }

    void aLoaderOfAnotherPackageIsFollowed()
    {
        QFETCH(const QString, file);
        const PythonEnv env;
        env.write(env.site(file.toStdString()),
                  "import ctypes, importlib, os\n"
                  "def load(name):\n"
                  "    folder = os.path.dirname(importlib.import_module(name + 'lib').__file__)\n"
                  "    return ctypes.CDLL(f'{folder}/lib{name}.so')\n");
        env.package("tonelib");
        const auto library = env.library(env.site("tonelib/libtone.so"), "int tone;", {"-Wl,-soname,libtone.so"});
        env.extension("app._core", "extern int tone; int* use = &tone;", {library});
        env.package("app", "import finder\nfinder.load('tone')\nfrom . import _core\n");
        QCOMPARE(env.importError("app"), "");
        QCOMPARE(kindsOf(*env.check()), "");

        env.package("app", "import finder\nfrom . import _core\nfinder.load('tone')\n");
        QVERIFY(env.importError("app").contains("libtone.so"));
        QCOMPARE(kindsOf(*env.check()), "error library-not-on-path");
    }

    void aFileNamedLikeOsMakesNoStandardLibrary()
    {
        const PythonEnv env;
        env.package("pkg", "import ctypes\nctypes.CDLL('libgone.so.1')\n");
        env.write(env.site("os.txt"), "");
        QVERIFY(env.importError("pkg").contains("libgone.so.1"));
        QCOMPARE(kindsOf(*env.check()), "error library-missing");
    }

    void anyOfTheNamesThatCodeTriesMayLieOffThePath()
    {
        const PythonEnv env;
        env.library(env.site("tone/lib/libtone.so.2"), "");
        env.package("tone",
                    "import ctypes\n"
                    "for name in ('libtone.so.3', 'libtone.so.2'):\n"
                    "    try:\n"
                    "        lib = ctypes.CDLL(name)\n"
                    "        break\n"
                    "    except OSError:\n"
                    "        pass\n"
                    "else:\n"
                    "    raise ImportError('no tone')\n");
        env.install("tone", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error library-not-on-path");
        QVERIFY(analysis->findings.front().summary.contains("libtone.so.2"));
        QVERIFY(analysis->findings.front().fix.starts_with("Python code asks for it by name"));
        QCOMPARE(env.importError("tone", {{"LD_LIBRARY_PATH", env.site("tone/lib")}}), "");
    }
};

QTEST_GUILESS_MAIN(EvaluatedLoadsTest)
#include "evaluated_loads_test.moc"
