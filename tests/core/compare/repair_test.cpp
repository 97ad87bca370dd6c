#include "core/compare/repair.h"
#include "tests/core/compare/compared.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

class RepairTest : public QObject {
    Q_OBJECT
    const ShapesEnv m_good;
    const ShapesEnv m_drifted{ShapesEnv::State::Drifted};

private slots:
    void nothingIsTriedWithoutNewErrors()
    {
        const auto repair = withRepair(mustCompare(m_drifted.check(), m_good.check())).value().repair;
        QCOMPARE(repair.status, Repair::Status::NotTried);
        QVERIFY(repair.steps.empty());
    }

    void aRepairIsProvenInMemoryAndChangesNoFile()
    {
        const auto comparison = withRepair(mustCompare(m_good.check(), m_drifted.check())).value();
        QCOMPARE(comparison.repair.status, Repair::Status::Works);
        QCOMPARE(comparison.repair.steps, Strings{"Take geometry from 2.0 back to 1.0."});
        QVERIFY(comparison.suspects.at(0).confirmed);
        QVERIFY(m_drifted.importError("shapes").contains("undefined symbol"));
    }

    // The new geometry would do for the old shapes, so taking shapes back is enough.
    void aSuspectThatIsNotNeededStaysUnconfirmed()
    {
        const ShapesEnv env;
        installShapes(env, "2.0", "long");
        env.library(env.site("geometry/libgeo.so"), "int _ZN3geo4areaEi(int side) { return side; } int added;");
        const auto comparison = withRepair(mustCompare(m_good.check(), env.check())).value();
        QCOMPARE(suspectNames(comparison), "shapes geometry");
        QVERIFY(comparison.suspects[0].confirmed && !comparison.suspects[1].confirmed);
        QCOMPARE(comparison.repair.steps, Strings{"Take shapes from 2.0 back to 1.0."});
    }

    void packagesShareOneCommand()
    {
        const ShapesEnv env;
        installShapes(env, "0.9", "long");
        env.mustRun({"rm", "-r", env.site("geometry"), env.site("geometry-1.0.dist-info")});
        const auto repair = withRepair(mustCompare(m_good.check(), env.check())).value().repair;
        QCOMPARE(repair.status, Repair::Status::Works);
        QCOMPARE(repair.commands.size(), 1U);
        QVERIFY2(repair.commands[0].ends_with("geometry==1.0 shapes==1.0"), repair.commands[0].c_str());
    }

    void errorsWithoutASuspectAreNotCalledRepaired()
    {
        auto comparison = mustCompare(m_good.check(), m_drifted.check());
        comparison.suspects.clear();
        const auto repair = withRepair(comparison).value().repair;
        QCOMPARE(repair.status, Repair::Status::Unproven);
        QVERIFY(repair.commands.empty());
    }

    void aStoppedJobGivesNoRepair()
    {
        std::stop_source stop;
        stop.request_stop();
        const auto result = withRepair(mustCompare(m_good.check(), m_drifted.check()), {stop.get_token()});
        QVERIFY(!result);
        QCOMPARE(result.error().kind, Error::Kind::Cancelled);
    }
};

QTEST_GUILESS_MAIN(RepairTest)
#include "repair_test.moc"
