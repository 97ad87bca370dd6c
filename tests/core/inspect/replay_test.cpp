#include "core/base/paths.h"
#include "core/inspect/step_text.h"
#include "tests/support/python_env.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

Replay replayOf(const AnalysisPtr& analysis, std::string_view name)
{
    return replayLoad(analysis, analysis->match(name).at(0));
}

// What the steps of one kind do, one a line.
std::string actions(const Replay& replay, Step::Kind kind)
{
    Strings found;
    for (std::size_t step = 0; step < replay.steps.size(); ++step)
        if (replay.steps[step].kind == kind)
            found.push_back(describeStep(replay, step).action);
    return join(found, "\n");
}

StepText fromTheEnd(const Replay& replay, std::size_t steps)
{
    return describeStep(replay, replay.steps.size() - 1 - steps);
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

class ReplayTest : public QObject {
    Q_OBJECT
private slots:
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

        const Replay replay = replayOf(env.check(), "pkg._ext");
        Strings tried;
        for (const Step& step : replay.steps)
            if (step.kind == Step::Kind::Try && step.edge->candidates[step.index].rule == SearchRule::Rpath)
                tried.push_back(step.edge->candidates[step.index].path);
        QCOMPARE(join(tried, "\n"), join(real, "\n"));
        QCOMPARE(fromTheEnd(replay, 0).action, "The load succeeds");
    }

    void bindsInTheOrderOfGlibc()
    {
        const PythonEnv env;
        buildChain(env);
        const Replay replay = replayOf(env.check(), "pkg._ext");
        Strings bound;
        for (const Step& step : replay.steps)
            if (step.kind == Step::Kind::Bind)
                bound.push_back(replay.analysis->binary(step.object->binary).path);
        QCOMPARE(bound.size(), 4U);
        QCOMPARE(join(bound, "\n"), join(traced(env, {{"LD_DEBUG", "reloc"}}, "relocation processing: "), "\n"));
    }

    void growsTheScopeBreadthFirst()
    {
        const PythonEnv env;
        buildChain(env);
        const Replay replay = replayOf(env.check(), "pkg._ext");
        QCOMPARE(replay.scope, replay.load->scope);
        QCOMPARE(replay.steps.front().scopeSize, replay.inherited);
        QCOMPARE(actions(replay, Step::Kind::Add),
                 "Add _ext" + env.suffix()
                     + " to the scope\nAdd libmid.so to the scope\nAdd libside.so to the scope\nAdd libleaf.so to the "
                       "scope");
        for (std::size_t step = 0; step < replay.steps.size(); ++step) {
            const std::size_t stage = replay.stageOf(step);
            QVERIFY(replay.stages[stage] <= step && step < replay.endOf(stage));
            if (describeStep(replay, step).symbol == "side")
                QCOMPARE(filesPassedOver(replay, step), replay.inherited + 2);
        }
    }

    void stopsAtAMissingLibrary()
    {
        const PythonEnv env;
        buildChain(env);
        env.remove(env.site("pkg/lib/libmid.so"));
        const Replay replay = replayOf(env.check(), "pkg._ext");
        QCOMPARE("ImportError: " + fromTheEnd(replay, 0).message, env.importError("pkg"));
        QVERIFY(actions(replay, Step::Kind::Request).ends_with("needs libmid.so"));
        QCOMPARE(actions(replay, Step::Kind::Lookup), "");
    }

    void stopsAtTheLookupThatFails()
    {
        const PythonEnv env;
        buildChain(env);
        env.library(env.site("pkg/lib/libleaf.so"), "int other(void) { return 1; }");
        const Replay replay = replayOf(env.check(), "pkg._ext");
        QCOMPARE("ImportError: " + fromTheEnd(replay, 0).message, env.importError("pkg"));
        QCOMPARE(fromTheEnd(replay, 1).action, "Look up leaf");
        QCOMPARE(fromTheEnd(replay, 1).outcome.tone, Outcome::Tone::Bad);
        QCOMPARE(filesPassedOver(replay, replay.steps.size() - 2), replay.scope.size());
        QVERIFY(actions(replay, Step::Kind::Bind).ends_with("of libmid.so"));
    }

    void addsPreloadsBeforeDependencies()
    {
        const PythonEnv env;
        const std::string preload = env.library("libfirst.so", "int first;");
        const AnalysisPtr analysis = env.check({{"LD_PRELOAD", preload}});
        const Replay replay = replayLoad(analysis, analysis->find(env.python()));
        QCOMPARE(replay.inherited, 0U);
        QCOMPARE(shortName(*analysis, replay.scope.at(1)), "libfirst.so");
        QCOMPARE(replay.scope, replay.load->scope);
    }

    void opensNothingForAnotherPython()
    {
        const PythonEnv env;
        env.package("pkg", "from . import _ext\n");
        env.library(env.site("pkg/_ext.cpython-36m-x86_64-linux-gnu.so"), initFunction("_ext"));
        const Replay replay = replayOf(env.check(), "_ext.cpython-36m-x86_64-linux-gnu.so");
        QCOMPARE(replay.steps.size(), 2U);
        QVERIFY(fromTheEnd(replay, 0).outcome.explanation.contains("another Python"));
    }
};

QTEST_GUILESS_MAIN(ReplayTest)
#include "replay_test.moc"
