#include "core/simulation/retry.h"
#include "tests/core/simulation/simulated_env.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// The files of site-packages whose initializers glibc runs during the import, in order.
Strings reallyLoaded(const PythonEnv& env, const std::string& module)
{
    const Ran ran = env.run({env.python(), "-B", "-c", "import " + module}, {{"LD_DEBUG", "files"}});
    constexpr std::string_view marker = "calling init: ";
    Strings paths;
    for (const std::string_view line : lines(ran.err))
        if (line.contains(marker) && line.contains(env.site()))
            paths.emplace_back(line.substr(line.find(marker) + marker.size()));
    return paths;
}

// `old` lacks the f that `fresh` needs of libshared.so, and whichever is imported first supplies the library.
void buildRivals(const PythonEnv& env)
{
    packageWithCopy(env, "old", "int other;", "");
    packageWithCopy(env, "fresh", definesF, callsF);
}

} // namespace

class SimulationTest : public QObject {
    Q_OBJECT
private slots:
    void loadsFilesInTheOrderOfPython()
    {
        const PythonEnv env;
        env.package("pkg",
                    "from . import _b\n" + ctypesLoad("libplugin.so") + "import pkg.sub._c\nfrom . import _a, _b\n");
        env.package("pkg.sub", "import pkg\nfrom . import _d\n");
        for (const auto* name : {"pkg._a", "pkg._b", "pkg.sub._c", "pkg.sub._d", "pkg._never"})
            env.extension(name);
        env.library(env.site("pkg/libplugin.so"), definesF);
        const Strings real = reallyLoaded(env, "pkg");
        QCOMPARE(real.size(), 5U);

        SimulatedEnv simulated(env);
        PythonProcess process(simulated.simulation);
        QVERIFY(process.import(simulated.module("pkg")));
        Strings loaded;
        for (const Attempt& attempt : process.attempts())
            if (attempt.load->request.name.starts_with(env.site()))
                loaded.push_back(attempt.load->request.name);
        QCOMPARE(join(loaded, "\n"), join(real, "\n"));
        QCOMPARE(simulated.binary("libplugin.so").role, Role::Plugin);
    }

    void needSaysWhetherAFailureBreaksTheImport_data()
    {
        QTest::addColumn<QString>("code");
        QTest::addColumn<bool>("always");
        QTest::newRow("plain") << "from . import _ext\n" << true;
        QTest::newRow("through a module") << "from . import helper\n" << true;
        QTest::newRow("in a try") << "try:\n    from . import _ext\nexcept ImportError:\n    pass\n" << false;
        QTest::newRow("a module in a try") << "try:\n    from . import helper\nexcept ImportError:\n    pass\n"
                                           << false;
        QTest::newRow("in a try, and again")
            << "try:\n    from . import _ext\nexcept ImportError:\n    pass\nfrom . import helper\n"
            << true;
        QTest::newRow("under a condition") << "if len(__name__) > 9:\n    from . import _ext\n" << false;
        QTest::newRow("not imported") << "" << false;
    }

    void needSaysWhetherAFailureBreaksTheImport()
    {
        QFETCH(const QString, code);
        QFETCH(const bool, always);
        const PythonEnv env;
        env.package("pkg", code.toStdString());
        env.write(env.site("pkg/helper.py"), "from . import _ext\n");
        env.extension("pkg._ext", callsF);
        QCOMPARE(!env.importError("pkg").empty(), always);

        const SimulatedEnv simulated(env);
        const auto& extension = simulated.binary("pkg._ext");
        QCOMPARE(extension.need, always ? Need::Always : Need::Optional);
        QCOMPARE(extension.verdict, Verdict::Fails);
        QCOMPARE("ImportError: " + extension.reason, env.importError("pkg._ext"));
        QCOMPARE(simulated.result.failureGroups.size(), 1U);
        QCOMPARE(simulated.result.failureGroups.front().need, extension.need);
    }

    void aGlobalPreloadServesLaterExtensions()
    {
        const PythonEnv env;
        env.library(env.site("pkg/libf.so"), definesF);
        env.extension("pkg._ext", callsF);
        for (const std::string mode : {"RTLD_GLOBAL", "RTLD_LOCAL"}) {
            env.package("pkg", ctypesLoad("libf.so", mode) + "from . import _ext\n");
            const bool works = env.importError("pkg").empty();
            QCOMPARE(works, mode == "RTLD_GLOBAL");
            QCOMPARE(SimulatedEnv(env).binary("pkg._ext").verdict, works ? Verdict::Loads : Verdict::Fails);
        }
    }

    void aRetryAfterAPreloadDecides()
    {
        const PythonEnv env;
        env.library(env.site("pkg/libf.so"), definesF);
        env.extension("pkg._ext", callsF);
        env.package("pkg",
                    "import ctypes, os\ntry:\n    from . import _ext\nexcept ImportError:\n"
                    "    ctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libf.so'), mode=ctypes.RTLD_GLOBAL)\n"
                    "    from . import _ext\n");
        QCOMPARE(env.importError("pkg"), "");
        const SimulatedEnv simulated(env);
        QCOMPARE(simulated.binary("pkg._ext").verdict, Verdict::Loads);
        QVERIFY(simulated.result.failureGroups.empty());
    }

    void aFilesOwnPackageDecidesItsVerdict()
    {
        const PythonEnv env;
        buildRivals(env);
        env.package("both", "import old\nimport fresh\nfrom . import _ext\n");
        env.extension("both._ext");
        QCOMPARE(env.importError("fresh"), "");
        QVERIFY(env.importError("both").ends_with("undefined symbol: f"));

        SimulatedEnv simulated(env);
        QCOMPARE(simulated.binary("fresh._ext").verdict, Verdict::Loads);
        QVERIFY(simulated.binary("fresh._ext").context.starts_with("during import fresh"));
        // The load that did not decide is still reported.
        QCOMPARE(simulated.result.failureGroups.size(), 1U);
        const FailureGroup& group = simulated.result.failureGroups.front();
        QCOMPARE(group.file, simulated.id("fresh._ext"));
        QCOMPARE(group.imports, std::vector{simulated.module("both")});
        QCOMPARE("ImportError: " + group.failures.front().message, env.importError("both"));
    }

    void requestedImportsOverruleTheOwnPackage()
    {
        const PythonEnv env;
        buildRivals(env);
        QCOMPARE(env.importError("fresh, old"), "");
        QCOMPARE(SimulatedEnv(env, {"fresh", "old"}).binary("fresh._ext").verdict, Verdict::Loads);

        const SimulatedEnv simulated(env, {"old", "fresh"});
        QCOMPARE(simulated.binary("fresh._ext").verdict, Verdict::Fails);
        QCOMPARE("ImportError: " + simulated.binary("fresh._ext").reason, env.importError("old, fresh"));
        QVERIFY(simulated.result.failureGroups.at(0).requested);
    }

    void aLibraryThatNothingLoadsIsUnknownIfItFails()
    {
        const PythonEnv env;
        env.package("pkg");
        env.library(env.site("pkg/libwhole.so"), definesF);
        env.library(env.site("pkg/libpartial.so"), callsF);
        QCOMPARE(env.importError("pkg"), "");
        const SimulatedEnv simulated(env);
        QCOMPARE(simulated.binary("libwhole.so").verdict, Verdict::Loads);
        QCOMPARE(simulated.binary("libpartial.so").verdict, Verdict::Unknown);
        QCOMPARE(simulated.binary("libpartial.so").need, Need::Unused);
    }

    void oneFaultIsOneGroupWithAllThatItBreaks()
    {
        const PythonEnv env;
        packageWithCopy(env, "pkg", "int f(void), g(void); int use(void) { return f() + g(); }", "");
        env.extension("pkg._more", "", {"-L" + env.site("pkg"), "-lshared", "-Wl,-rpath,$ORIGIN"});
        env.package("pkg", "from . import _ext\nfrom . import _more\n");

        const SimulatedEnv simulated(env);
        QCOMPARE(simulated.result.failureGroups.size(), 1U);
        const FailureGroup& group = simulated.result.failureGroups.front();
        QCOMPARE(group.failures.size(), 2U);
        QVERIFY(!group.failures[0].sameAs(group.failures[1]));
        QCOMPARE("ImportError: " + group.failures.front().message, env.importError("pkg"));
        QCOMPARE(group.broken,
                 (std::vector{simulated.id("libshared.so"), simulated.id("pkg._ext"), simulated.id("pkg._more")}));
    }

    void aRefusedFileFailsWithItsCause()
    {
        const PythonEnv env;
        packageWithCopy(env, "pkg", definesF, callsF);
        env.write(env.site("pkg/libshared.so"), "short");
        const SimulatedEnv simulated(env);
        QCOMPARE(simulated.binary("libshared.so").verdict, Verdict::Fails);
        const Failure& failure = simulated.result.failureGroups.at(0).failures.at(0);
        QCOMPARE(failure.refusal, Refusal::TooShort);
        QCOMPARE("ImportError: " + failure.message, env.importError("pkg"));
    }

    void pythonRefusesWhatTheLoaderAccepts()
    {
        const PythonEnv env;
        env.package("pkg", "from . import _ext\n");
        env.library(env.site("pkg/_ext" + env.suffix()), initFunction("_other"));
        const SimulatedEnv simulated(env);
        QCOMPARE(simulated.result.failureGroups.at(0).kind(), Failure::Kind::InitMissing);
        QCOMPARE("ImportError: " + simulated.binary("pkg._ext").reason, env.importError("pkg"));
    }

    void retriesFindTheOrderThatWorks()
    {
        const PythonEnv env;
        buildRivals(env);
        SimulatedEnv simulated(env, {"old", "fresh"});
        auto& simulation = simulated.simulation;
        const ModuleId old = simulated.module("old");
        const ModuleId fresh = simulated.module("fresh");
        const FailureGroup& group = simulated.result.failureGroups.at(0);

        QCOMPARE(env.importError("fresh, old"), "");
        const RetryResult reversed = retryWithImports(simulation, group, {fresh, old});
        QVERIFY(reversed.cures() && reversed.importsWork);
        QVERIFY(!firstFailureOf(simulation, {fresh, old}));

        QVERIFY(!retryWithImports(simulation, group, {old}).cures());
        const Failure again =
            firstFailureOf(simulation, {old, fresh}).value_or(Attempt{.load = reversed.load}).load->failures.at(0);
        QVERIFY(again.sameAs(group.failures.front()));
        QCOMPARE("ImportError: " + again.message, env.importError("old, fresh"));
    }

    void aRetryFindsTheCopyThatIsShadowed()
    {
        const PythonEnv env;
        packageWithCopy(env, "pkg", definesF, callsF);
        const std::string shadow = env.library("shadow/libshared.so", "int other;");
        const Variables variables{{"LD_LIBRARY_PATH", env.path("shadow")}};
        QVERIFY(env.importError("pkg", variables).ends_with("undefined symbol: f"));

        SimulatedEnv simulated(env, {}, variables);
        const BinaryId winner = simulated.id(shadow);
        QCOMPARE(copyThatWouldWork(simulated.simulation, simulated.result.failureGroups.at(0), winner),
                 simulated.id("pkg/libshared.so"));
        QCOMPARE(simulated.simulation.catalog().probe(shadow).binary, winner); // it is hidden no longer
        env.remove(shadow);
        QCOMPARE(env.importError("pkg", variables), "");
    }

    void namedFilesAreThoseThatPythonLoads_data()
    {
        QTest::addColumn<QString>("code");
        QTest::newRow("a joined path") << "ctypes.CDLL(os.path.join(here, 'lib', 'libone.so'))";
        QTest::newRow("a name built from its stem")
            << "name = 'one'\nctypes.CDLL(os.path.join(here, 'lib', 'lib' + name + '.so'))";
        QTest::newRow("a pattern")
            << "for path in glob.glob(os.path.join(here, 'lib', '*.so')):\n    ctypes.CDLL(path)";
        QTest::newRow("a folder beside the package")
            << "ctypes.CDLL(os.path.join(here, '..', 'pkg.libs', 'libbundled.so'))";
        QTest::newRow("one of two copies elsewhere")
            << "ctypes.CDLL(os.path.join(here, '..', 'vendor', 'second', 'libtwin.so'))";
    }

    void namedFilesAreThoseThatPythonLoads()
    {
        QFETCH(const QString, code);
        const PythonEnv env;
        const std::string bytes = env.read(env.library("libany.so", definesF));
        for (const auto* name :
             {"pkg/lib/libone.so", "pkg/lib/libtwo.so", "pkg/extra/libthree.so", "pkg.libs/libbundled.so",
              "vendor/first/libtwin.so", "vendor/second/libtwin.so", "other/libone.so"})
            env.write(env.site(name), bytes);
        const std::string file = env.package(
            "pkg", "import ctypes, glob, os\nhere = os.path.dirname(__file__)\n" + code.toStdString() + "\n");
        Strings real = reallyLoaded(env, "pkg");
        std::ranges::transform(real, real.begin(), [](const std::string& path) { return normalPath(path); });
        std::ranges::sort(real);
        QVERIFY(!real.empty());

        SimulatedEnv simulated(env);
        Strings named;
        for (const PythonStep& step : simulated.simulation.modules().steps(simulated.module("pkg")))
            if (step.kind == PythonStep::Kind::LoadLibrary)
                named = simulated.simulation.namedFiles().libraries(step, env.site("pkg"), file);
        QCOMPARE(join(named, "\n"), join(real, "\n"));
    }
};

QTEST_GUILESS_MAIN(SimulationTest)
#include "simulation_test.moc"
