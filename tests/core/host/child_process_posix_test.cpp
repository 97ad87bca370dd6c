#include "core/host/child_process.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::host;
using namespace std::chrono_literals;

namespace {

Command shell(const std::string& script)
{
    return {{"sh", "-c", script}};
}

Wait within(std::chrono::milliseconds time)
{
    return {.deadline = std::chrono::steady_clock::now() + time};
}

} // namespace

class ChildProcessPosixTest : public QObject {
    Q_OBJECT
private slots:
    void aDeadlineEndsACommandThatHasClosedItsOutput()
    {
        const auto ran = runCommand(shell("exec sleep 600 >&-"), within(50ms));
        QVERIFY(!ran);
        QCOMPARE(ran.error().message, "sh did not finish in time");
    }

    void aChildThatIgnoresTheRequestToEndIsKilled()
    {
        const auto child = ChildProcess::start(shell("trap '' TERM; echo; exec sleep 600")).value();
        std::string output;
        QCOMPARE(child->read(output, 1, {}), Transfer::Done);
        QCOMPARE(child->kill().kind, ExitStatus::Kind::Killed);
        QCOMPARE(child->read(output, 1, within(20s)), Transfer::Closed);
    }

    void aKillDoesNotWaitForWhatTheChildStarted()
    {
        // The grandchild lives until its input is closed, which is after the kill.
        const auto child = ChildProcess::start(shell("exec 3<&0; cat <&3 & echo; wait")).value();
        std::string output;
        QCOMPARE(child->read(output, 1, {}), Transfer::Done);
        QCOMPARE(child->kill().kind, ExitStatus::Kind::Killed);
    }

    void runningOutOfCpuTimeIsToldApart()
    {
        QCOMPARE(runCommand(shell("ulimit -c 0; kill -XCPU $$"), {}).value().status.kind,
                 ExitStatus::Kind::OutOfCpuTime);
    }
};

QTEST_GUILESS_MAIN(ChildProcessPosixTest)
#include "child_process_posix_test.moc"
