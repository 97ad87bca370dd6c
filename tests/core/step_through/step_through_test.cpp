#include "core/base/paths.h"
#include "core/step_through/step_through.h"
#include "tests/support/macho_builder.h"
#include "tests/support/python_env.h"

#include <QTest>

#include <algorithm>
#include <set>

using namespace ldscope;
using namespace ldscope::test;

namespace {

StepThrough walkOf(const AnalysisPtr& analysis, std::string_view name)
{
    return stepThrough(analysis, analysis->match(name).at(0));
}

// What the steps of one kind do, one a line.
std::string actions(const StepThrough& walk, LoadStep::Kind kind)
{
    Strings found;
    for (std::size_t step = 0; step < walk.steps.size(); ++step)
        if (walk.steps[step].kind == kind)
            found.push_back(describeStep(walk, step).action);
    return join(found, "\n");
}

StepText fromTheEnd(const StepThrough& walk, std::size_t steps)
{
    return describeStep(walk, walk.steps.size() - 1 - steps);
}

// The details of the search that fails: each action with its outcome, one a line, but for the system's own folders.
std::string failingSearch(const StepThrough& walk)
{
    Strings rows;
    for (auto step = walk.failingStep() + 1; step < walk.endOf(walk.stageOf(walk.failingStep())); ++step)
        if (const StepText text = describeStep(walk, step); !text.outcome.text.contains("system"))
            rows.push_back(text.action + ": " + text.outcome.text);
    return join(rows, "\n");
}

// What follows `marker` in each line of glibc's own trace that names a file of the package.
Strings traced(const PythonEnv& env, const Variables& variables, std::string_view marker)
{
    const Ran ran = env.run({env.python(), "-B", "-c", "import pkg._ext"}, variables);
    Strings paths;
    for (const std::string_view line : lines(ran.err))
        if (const auto at = line.find(marker); at != std::string_view::npos && line.contains(env.site("pkg")))
            paths.emplace_back(split(line.substr(at + marker.size()), ' ').front());
    return paths;
}

// pkg._ext needs libmid.so and libside.so, and libmid.so needs libleaf.so.
void buildChain(const PythonEnv& env)
{
    const std::string libs = "-L" + env.site("pkg/lib");
    env.package("pkg", "from . import _ext\n");
    env.write(env.site("pkg/empty/README"), "");
    env.library(env.site("pkg/lib/libleaf.so"), "int leaf(void) { return 1; }");
    env.library(env.site("pkg/lib/libside.so"), "int side(void) { return 1; }");
    env.library(env.site("pkg/lib/libmid.so"), "int leaf(void); int mid(void) { return leaf(); }", {libs, "-lleaf"});
    env.extension("pkg._ext", "int mid(void), side(void); int use(void) { return mid() + side(); }",
                  {libs, "-lmid", "-lside", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/empty:$ORIGIN/lib"});
}

} // namespace

class StepThroughTest : public QObject {
    Q_OBJECT
private slots:
    // Most of these outcomes need another platform's loader to come about.
    void everyOutcomeHasWords()
    {
        const Analysis analysis;
        for (int kind = 0; kind <= static_cast<int>(Failure::Kind::ForeignAbiTag); ++kind)
            for (const auto requester : {BinaryId::None, BinaryId{0}})
                QVERIFY(outcomeOf(analysis, Failure{static_cast<Failure::Kind>(kind), requester})
                            .explanation.ends_with('.'));
        for (int state = 0; state <= static_cast<int>(Edge::State::Rejected); ++state) {
            Edge edge{.state = static_cast<Edge::State>(state)};
            QVERIFY(!outcomeOf(analysis, edge).text.empty());
            edge.candidates.emplace_back();
            QVERIFY(!outcomeOf(analysis, edge).text.empty());
        }
        for (int outcome = 0; outcome <= static_cast<int>(Candidate::Outcome::Chosen); ++outcome)
            QVERIFY(!outcomeOf(Candidate{.outcome = static_cast<Candidate::Outcome>(outcome)}).text.empty());
        for (int state = 0; state <= static_cast<int>(Binding::State::Unresolved); ++state) {
            const auto name = "import " + std::string(nameOf(static_cast<Binding::State>(state)));
            QVERIFY(!outcomeNamed(name, {{"provider", "libc.so.6"}}).text.empty());
        }
        const auto added = outcomeNamed("added other", {{"position", "2"}, {"arrival", "{It} arrives."}});
        QCOMPARE(added.explanation, "{It} arrives. Imports that name it can now be bound.");
    }

    void triesThePathsThatGlibcTries()
    {
        const PythonEnv env;
        buildChain(env);
        Strings real = traced(env, {{"LD_DEBUG", "libs"}}, "trying file=");
        // Folders for a CPU's features, which do not exist here.
        std::erase_if(real, [](const std::string& path) {
            return !parentPath(path).ends_with("pkg/lib") && !parentPath(path).ends_with("pkg/empty");
        });
        QCOMPARE(real.size(), 6U);

        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        Strings tried;
        for (const LoadStep& step : walk.steps)
            if (step.kind == LoadStep::Kind::Try && step.edge->candidates[step.index].rule == SearchRule::Rpath)
                tried.push_back(step.edge->candidates[step.index].path);
        QCOMPARE(join(tried, "\n"), join(real, "\n"));
        QCOMPARE(fromTheEnd(walk, 0).action, "The load succeeds");
    }

    void bindsInTheOrderOfGlibc()
    {
        const PythonEnv env;
        buildChain(env);
        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        Strings bound;
        for (const LoadStep& step : walk.steps)
            if (step.kind == LoadStep::Kind::Bind)
                bound.push_back(walk.analysis->binary(step.object->binary).path);
        QCOMPARE(bound.size(), 4U);
        QCOMPARE(join(bound, "\n"), join(traced(env, {{"LD_DEBUG", "reloc"}}, "relocation processing: "), "\n"));
    }

    // musl has no trace, but at the start of a program it names every file that it cannot relocate, in order.
    void bindsInTheOrderOfMusl()
    {
        const Workshop dir;
        const auto build = [&](const std::string& name, const std::string& source, Strings flags) {
            flags.insert(flags.begin(),
                         {"/usr/bin/musl-gcc", "-fPIC", dir.write("source.c", source), "-o", name, "-L.",
                          "-Wl,--no-as-needed,-rpath-link,.,-rpath,$ORIGIN"});
            dir.mustRun(flags);
        };
        const auto callsHook = [](const std::string& name) {
            return "int hook(void); int " + name + "(void) { return hook(); }";
        };
        build("libhook.so", "int hook(void) { return 0; }", {"-shared"});
        build("libleaf.so", callsHook("leaf"), {"-shared"});
        build("libside.so", callsHook("side"), {"-shared"});
        build("libmid.so", callsHook("mid"), {"-shared", "-lleaf"});
        build("app", callsHook("main"), {"-lmid", "-lside", "-lhook"});
        const auto walk = [&] { return walkOf(mustAnalyze({.target = dir.path("app")}), "app"); };

        const StepThrough working = walk();
        Strings bound;
        for (const LoadStep& step : working.steps)
            if (step.kind == LoadStep::Kind::Lookup
                && working.analysis->binary(step.object->binary).facts->imports[step.index].name == "hook")
                bound.push_back("Error relocating " + step.object->openedAs + ": hook: symbol not found");
        QCOMPARE(bound.size(), 4U);

        build("libhook.so", "int other;", {"-shared"});
        QCOMPARE(join(bound, "\n") + "\n", dir.run({dir.path("app")}).err);
        const StepThrough failing = walk();
        QCOMPARE(fromTheEnd(failing, 0).message, bound.front());
        QVERIFY(actions(failing, LoadStep::Kind::Bind).ends_with("of libmid.so"));
    }

    void growsTheScopeBreadthFirst()
    {
        const PythonEnv env;
        buildChain(env);
        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        QCOMPARE(walk.scope, walk.load->scope);
        QCOMPARE(walk.steps.front().scopeSize, walk.inherited);
        QCOMPARE(actions(walk, LoadStep::Kind::Add),
                 "Add _ext" + env.suffix()
                     + " to the scope\nAdd libmid.so to the scope\nAdd libside.so to the scope\nAdd libleaf.so to the "
                       "scope");
        std::set<std::size_t> passedOver;
        for (std::size_t step = 0; step < walk.steps.size(); ++step) {
            const std::size_t stage = walk.stageOf(step);
            QVERIFY(walk.stages[stage] <= step && step < walk.endOf(stage));
            if (describeStep(walk, step).symbol == "side")
                passedOver.insert(filesPassedOver(walk, step));
        }
        QCOMPARE(passedOver, std::set{walk.inherited + 2});
    }

    void stopsAtAMissingLibrary()
    {
        const PythonEnv env;
        buildChain(env);
        env.remove(env.site("pkg/lib/libmid.so"));
        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        QCOMPARE("ImportError: " + fromTheEnd(walk, 0).message, env.importError("pkg"));
        QVERIFY(actions(walk, LoadStep::Kind::Request).ends_with("needs libmid.so"));
        QCOMPARE(actions(walk, LoadStep::Kind::Lookup), "");
    }

    void stopsAtTheLookupThatFails()
    {
        const PythonEnv env;
        buildChain(env);
        env.library(env.site("pkg/lib/libleaf.so"), "int other(void) { return 1; }");
        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        QCOMPARE("ImportError: " + fromTheEnd(walk, 0).message, env.importError("pkg"));
        QCOMPARE(fromTheEnd(walk, 1).action, "Look up leaf");
        QCOMPARE(fromTheEnd(walk, 1).outcome.tone, OutcomeText::Tone::Bad);
        QCOMPARE(filesPassedOver(walk, walk.steps.size() - 2), walk.scope.size());
        QVERIFY(actions(walk, LoadStep::Kind::Bind).ends_with("of libmid.so"));
    }

    void saysWhyASearchHadNoFolderToTry()
    {
        const PythonEnv env;
        buildChain(env);
        env.extension("pkg._ext", "int mid(void); int use(void) { return mid(); }",
                      {"-L" + env.site("pkg/lib"), "-lmid", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib"});
        QVERIFY(env.importError("pkg").contains("libleaf.so: cannot open"));
        const auto tried = traced(env, {{"LD_DEBUG", "libs"}}, "trying file=");
        QVERIFY(!tried.empty());
        for (const auto& path : tried)
            QVERIFY(!path.ends_with("libleaf.so"));
        const std::string lists = "Consult the RUNPATH of libmid.so: it has none\nConsult the RUNPATH of _ext"
            + env.suffix() + ": not inherited";
        QCOMPARE(failingSearch(walkOf(env.check(), "pkg._ext")),
                 "Consult the RPATH of libmid.so: it has none\nConsult LD_LIBRARY_PATH: not set\n" + lists);
        QCOMPARE(failingSearch(walkOf(env.check({{"LD_LIBRARY_PATH", env.site("pkg/empty")}}), "pkg._ext")),
                 "Consult the RPATH of libmid.so: it has none\nTry " + env.shown("pkg/empty/libleaf.so")
                     + ": not there (LD_LIBRARY_PATH)\n" + lists);
    }

    void saysThatARunpathOverrulesAnInheritedRpath()
    {
        const PythonEnv env;
        buildChain(env);
        env.library(env.site("pkg/lib/libmid.so"), "int leaf(void); int mid(void) { return leaf(); }",
                    {"-L" + env.site("pkg/lib"), "-lleaf", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/none"});
        QVERIFY(env.importError("pkg").contains("libleaf.so: cannot open"));
        QVERIFY(failingSearch(walkOf(env.check(), "pkg._ext"))
                    .starts_with("Consult the RPATH of _ext" + env.suffix() + ": ignored\n"));
    }

    void saysThatAMacFileHasNoRpath()
    {
        const Workshop dir;
        const MachOBuilder mac{dir};
        const std::string library = mac.dylib("app/lib/libdep.dylib", "int f(void) { return 0; }");
        mac.program("app/main", "int f(void); int main(void) { return f(); }", {library});
        QVERIFY(failingSearch(walkOf(mustAnalyze({.target = dir.path("app")}), "main"))
                    .starts_with("Consult the LC_RPATH of main: it has none"));
    }

    void namesTheNearMatchAndClearsTheLibraryThatHasIt()
    {
        const PythonEnv env;
        env.package("pkg", "from . import _ext\n");
        // run(long), where the module wants run(int).
        env.library(env.site("pkg/librun.so"), "int _Z3runl(long n) { return 0; }");
        env.cxxExtension("pkg._ext", "int run(int); int use() { return run(1); }",
                         {"-L" + env.site("pkg"), "-Wl,--no-as-needed,-rpath,$ORIGIN", "-lrun"});
        QVERIFY(env.importError("pkg").ends_with("undefined symbol: _Z3runi"));
        const AnalysisPtr analysis = env.check();
        const StepThrough walk = walkOf(analysis, "pkg._ext");
        const StepText lookup = describeStep(walk, walk.failingStep());
        QCOMPARE(lookup.action, "Look up run(int)");
        QCOMPARE(lookup.nearest, "_Z3runl");
        QCOMPARE(lookup.outcome.text, "undefined; near match in librun.so");
        QCOMPARE(lookup.finding, 0U);

        const StepThrough library = walkOf(analysis, "librun.so");
        QCOMPARE(verdictOf(*analysis, "librun.so"), "loads");
        QCOMPARE(fromTheEnd(library, 1).action, "The load of _ext" + env.suffix() + " fails");
        QCOMPARE(fromTheEnd(library, 0).action, "librun.so itself loads");
        QCOMPARE(fromTheEnd(library, 0).outcome.tone, OutcomeText::Tone::Good);
    }

    void goesOnToAnImportThatFailsAfterTheLoad()
    {
        const PythonEnv env;
        env.package("numpy");
        env.package("numpy._core", "from . import _multiarray_umath\n_multiarray_umath._ARRAY_API = 1");
        env.extension("numpy._core._multiarray_umath");
        env.install("numpy", "2.1.0");
        env.package("arrays", "from . import _fast");
        env.library(env.site("arrays/_fast" + env.suffix()), numpyUserCode({"numpy.core._multiarray_umath"}));
        env.install("arrays", "1.0");
        const StepThrough walk = walkOf(env.check(), "arrays._fast");
        QCOMPARE(fromTheEnd(walk, 1).action, "The loader succeeds");
        QCOMPARE(fromTheEnd(walk, 1).outcome.tone, OutcomeText::Tone::Plain);
        const StepText end = describeStep(walk, walk.failingStep());
        QCOMPARE(end.outcome.tone, OutcomeText::Tone::Bad);
        QVERIFY(end.outcome.explanation.contains("built for NumPy 1"));
        QCOMPARE("ImportError: " + end.message, env.importError("arrays"));
    }

    void stopsAtTheVersionCheckThatFails()
    {
        const PythonEnv env;
        const auto buildLibrary = [&](const std::string& version) {
            env.library(env.site("pkg/libv.so"), "int f(void) { return 1; }",
                        {"-Wl,--version-script," + env.write("versions", version + " { f; };")});
        };
        env.package("pkg", "from . import _ext\n");
        buildLibrary("NEW");
        env.extension("pkg._ext", "int f(void); int use(void) { return f(); }",
                      {"-L" + env.site("pkg"), "-lv", "-Wl,-rpath,$ORIGIN"});
        buildLibrary("OLD");
        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        QCOMPARE("ImportError: " + fromTheEnd(walk, 0).message, env.importError("pkg"));
        QCOMPARE(fromTheEnd(walk, 1).outcome.text, "NEW is missing");
        QCOMPARE(actions(walk, LoadStep::Kind::Bind), "");
    }

    void goesAgainThroughALibraryThatFailedEarlier()
    {
        const PythonEnv env;
        buildChain(env);
        env.package("pkg", "from . import _ext\nfrom . import _late\n");
        env.extension("pkg._late", "",
                      {"-L" + env.site("pkg/lib"), "-lmid", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib"});
        env.library(env.site("pkg/lib/libleaf.so"), "int other(void) { return 1; }");
        QCOMPARE(fromTheEnd(walkOf(env.check(), "pkg._late"), 1).action, "Look up leaf");

        env.remove(env.site("pkg/lib/libleaf.so"));
        const StepThrough walk = walkOf(env.check(), "pkg._late");
        QVERIFY(actions(walk, LoadStep::Kind::Request).ends_with("libmid.so needs libleaf.so"));
        QCOMPARE("ImportError: " + fromTheEnd(walk, 0).message, env.importError("pkg"));
    }

    void recordsWhatGlibcMapsAndUnloads()
    {
        const PythonEnv env;
        buildChain(env);
        env.package("pkg", "try:\n    from . import _ext\nexcept ImportError:\n    pass\n");
        env.library(env.site("pkg/lib/libleaf.so"), "int other(void) { return 1; }");
        const Ran ran = env.run({env.python(), "-B", "-c", "import pkg"}, {{"LD_DEBUG", "files"}});
        const StepThrough walk = walkOf(env.check(), "pkg._ext");
        for (const auto& [kind, words] : {std::pair{LoadEvent::Kind::Map, "generating link map"},
                                          {LoadEvent::Kind::Unload, "destroying link map"}}) {
            Strings real;
            for (const std::string_view line : lines(ran.err.c_str() + ran.err.find(env.site("pkg/_ext"))))
                if (line.contains(words))
                    real.emplace_back(fileName(split(line.substr(line.find("file=") + 5), ' ').front()));
            Strings recorded;
            for (const LoadEvent& event : walk.load->events)
                if (event.kind == kind)
                    recorded.emplace_back(shortName(*walk.analysis, event.binary));
            QCOMPARE(recorded.size(), 4U);
            // glibc unloads in the order of the finalizers, which the record does not keep.
            if (kind == LoadEvent::Kind::Unload) {
                std::ranges::sort(real);
                std::ranges::sort(recorded);
            }
            QCOMPARE(join(recorded, " "), join(real, " "));
        }
    }

    void addsPreloadsBeforeDependencies()
    {
        const PythonEnv env;
        const std::string preload = env.library("libfirst.so", "int first;");
        const AnalysisPtr analysis = env.check({{"LD_PRELOAD", preload}});
        const StepThrough walk = stepThrough(analysis, analysis->find(env.python()));
        QCOMPARE(walk.inherited, 0U);
        QCOMPARE(shortName(*analysis, walk.scope.at(1)), "libfirst.so");
        QCOMPARE(walk.scope, walk.load->scope);
    }

    void opensNothingForAnotherPython()
    {
        const PythonEnv env;
        env.package("pkg", "from . import _ext\n");
        env.library(env.site("pkg/_ext.cpython-36m-x86_64-linux-gnu.so"), initFunction("_ext"));
        const StepThrough walk = walkOf(env.check(), "_ext.cpython-36m-x86_64-linux-gnu.so");
        QCOMPARE(walk.steps.size(), 2U);
        QVERIFY(fromTheEnd(walk, 0).outcome.explanation.contains("another Python"));
    }
};

QTEST_GUILESS_MAIN(StepThroughTest)
#include "step_through_test.moc"
