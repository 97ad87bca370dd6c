#include "core/compare/suspect_ranking.h"
#include "core/compare/wording.h"
#include "tests/core/compare/compared.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// Three variables that changed, a new error and a new warning.
Comparison changedVariables()
{
    Comparison comparison;
    for (const auto* name : {"A", "B", "C"})
        comparison.properties.push_back({.name = name, .good = "1", .broken = "2", .change = Change::Changed});
    comparison.newFindings = {{.severity = Severity::Error}, {.severity = Severity::Warning}};
    return comparison;
}

} // namespace

class SuspectsTest : public QObject {
    Q_OBJECT
private slots:
    void everyPhraseHasWordsForEveryChange()
    {
        for (const auto* phrase : {"release", "variable", "interpreter", "platform", "runtime", "grown runtime",
                                   "undo package", "undo interpreter", "undo platform"})
            for (const auto& [good, broken] : {std::pair("7", "7"), {"", "7"}, {"7", ""}, {"6", "7"}})
                QVERIFY2(changeInWords(phrase, "x", good, broken).contains('7'), phrase);
        QCOMPARE(changeInWords("platform", "Platform", "{a}", "b"), "the platform changed from {a} to b");
        QCOMPARE(changeInWords("undo package", "torch", "", "2.5"), "Remove torch 2.5");
    }

    void anyCauseOfAnErrorOutranksACauseOfAWarning()
    {
        auto comparison = changedVariables();
        SuspectRanking ranking(comparison);
        ranking.beginFinding(1);
        ranking.addPropertySuspect(0, Weight::Certain, {});
        ranking.beginFinding(0);
        ranking.addPropertySuspect(1, Weight::Involved, {});
        ranking.addPropertySuspect(2, Weight::Likely, {});
        comparison.suspects = std::move(ranking).ranked();
        QCOMPARE(suspectNames(comparison), "C B A");
    }

    void aSuspectKeepsItsBestChainAndAllItsFindings()
    {
        const auto comparison = changedVariables();
        SuspectRanking ranking(comparison);
        ranking.beginFinding(1);
        ranking.addPropertySuspect(0, Weight::Certain, {"it warns"});
        ranking.beginFinding(0);
        ranking.addPropertySuspect(0, Weight::Likely, {"it fails"});
        ranking.addPropertySuspect(0, Weight::Involved, {"it is named"});
        const auto suspects = std::move(ranking).ranked();
        QCOMPARE(suspects.size(), 1U);
        QCOMPARE(suspects[0].reason(), "A changed from 1 to 2, so it fails.");
        QCOMPARE(suspects[0].findings, (std::vector<std::size_t>{0, 1}));
    }

    void whatIsMerelyNearbyCountsOnlyWhereNothingElseDoes()
    {
        auto comparison = changedVariables();
        SuspectRanking ranking(comparison);
        ranking.beginFinding(0);
        ranking.addPropertySuspect(0, Weight::Nearby, {});
        ranking.addPropertySuspect(1, Weight::Involved, {});
        ranking.addPropertySuspect(noPair, Weight::Certain, {});
        ranking.beginFinding(1);
        ranking.addPropertySuspect(2, Weight::Nearby, {});
        comparison.suspects = std::move(ranking).ranked();
        QCOMPARE(suspectNames(comparison), "B C");
    }

    void aProviderThatWasRebuilt()
    {
        const auto comparison = mustCompare(ShapesEnv().check(), ShapesEnv(ShapesEnv::State::Drifted).check());
        QCOMPARE(suspectNames(comparison), "geometry");
        QVERIFY(comparison.suspects[0].chain.back().starts_with("geo::area no longer binds"));
    }

    void aRequesterThatAsksForSomethingNew()
    {
        const ShapesEnv env;
        const auto good = env.check();
        installShapes(env, "2.0", "long");
        const auto comparison = mustCompare(good, env.check());
        QCOMPARE(suspectNames(comparison), "shapes");
        QCOMPARE(comparison.suspects[0].chain.back(), "it needs geo::area in a form that libgeo.so does not have");
    }

    void aCopyThatAVariableBringsInIsTakenBackWithTheVariable()
    {
        const ShapesEnv env;
        env.library("old/libgeo.so", "int other;");
        const auto comparison = mustCompare(env.check(), env.check({{"LD_LIBRARY_PATH", env.path("old")}}));
        QCOMPARE(suspectNames(comparison), "libgeo.so LD_LIBRARY_PATH");
        QVERIFY(comparison.suspects[0].remedy == comparison.suspects[1].subject);
    }

    void aVariableThatNoLongerLeadsToTheProvider()
    {
        const ShapesEnv env;
        env.write("outside/libgeo.so", env.read(env.site("geometry/libgeo.so")));
        env.mustRun({"rm", env.site("geometry/libgeo.so")});
        const auto comparison = mustCompare(env.check({{"LD_LIBRARY_PATH", env.path("outside")}}), env.check());
        QCOMPARE(comparison.suspects.at(0).name, "LD_LIBRARY_PATH");
        QVERIFY(comparison.suspects[0].chain.back().ends_with("does not find libgeo.so"));
    }

    void aSearchPathThatNoLongerLeadsToTheProvider()
    {
        const ShapesEnv env;
        const auto good = env.check();
        env.extension("shapes._core", "", {env.site("geometry/libgeo.so")});
        const auto comparison = mustCompare(good, env.check());
        QCOMPARE(suspectNames(comparison), "shapes");
        QVERIFY(comparison.suspects[0].reason().contains("geometry/libgeo.so is no longer what gets loaded"));
    }
};

QTEST_GUILESS_MAIN(SuspectsTest)
#include "suspects_test.moc"
