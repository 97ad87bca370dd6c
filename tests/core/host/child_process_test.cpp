#include "core/base/job.h"
#include "core/host/child_process.h"
#include "tests/support/workshop.h"

#include <QTest>

#include <atomic>
#include <thread>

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

class ChildProcessTest : public QObject {
    Q_OBJECT
private slots:
    void aCommandGivesItsOutputAndStatus()
    {
        const test::Workshop dir;
        auto command = shell("pwd -P; cat; echo problem >&2; exit 3");
        command.directory = dir.path();
        QCOMPARE(runCommand(command, {}).value().output, dir.path() + "\n");
        command.mergesErrors = true;
        const auto ran = runCommand(command, {}).value();
        QCOMPARE(ran.output, dir.path() + "\nproblem\n");
        QCOMPARE(ran.status.code, 3);
    }

    void wordsPassThroughNoShell()
    {
        QCOMPARE(runCommand({{"printf", "[%s]", "$HOME *", "", "a;b"}, "/"}, {}).value().output, "[$HOME *][][a;b]");
    }

    void whatCannotStartIsNotFound()
    {
        const test::Workshop dir;
        for (const auto& command :
             {Command{{dir.path("absent")}}, Command{{"./absent"}, dir.path()}, Command{{"true"}, dir.path("absent")}})
            QCOMPARE(runCommand(command, {}).error().message, command.words[0] + " could not be started");
    }

    void longOutputIsCutButDrained()
    {
        const auto ran = runCommand(shell("head -c 3000000 /dev/zero"), {}).value();
        QVERIFY(ran.status.succeeded());
        QCOMPARE(ran.output.size(), 1U << 20U);
    }

    void aDeadlineOrAStopEndsACommand()
    {
        QCOMPARE(runCommand(shell("exec sleep 600"), within(50ms)).error().message, "sh did not finish in time");
        QVERIFY(!runCommand(shell("exec sleep 600 >&-"), within(50ms)));
        std::stop_source stop;
        const std::jthread stopper([&] {
            std::this_thread::sleep_for(50ms);
            stop.request_stop();
        });
        QCOMPARE(runCommand(shell("exec sleep 600"), {stop.get_token()}).error().kind, Error::Kind::Cancelled);
    }

    void aChildAnswersRequests()
    {
        const auto child = ChildProcess::start({{"cat"}}).value();
        std::string answer;
        QCOMPARE(child->write("one two", {}), Transfer::Done);
        QCOMPARE(child->read(answer, 3, {}), Transfer::Done);
        QCOMPARE(answer, "one");
        QCOMPARE(child->read(answer, 100, within(50ms)), Transfer::TimedOut);
        child->closeInput();
        QCOMPARE(child->read(answer, 100, {}), Transfer::Closed);
        QCOMPARE(answer, "one two");
        QVERIFY(child->finish({}).succeeded());
    }

    void writingToADeadOrDeafChildReturns()
    {
        const std::string much(8U << 20U, 'x');
        QCOMPARE(ChildProcess::start({{"true"}}).value()->write(much, {}), Transfer::Closed);
        QCOMPARE(ChildProcess::start({{"sleep", "600"}}).value()->write(much, within(50ms)), Transfer::TimedOut);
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

    void aRelativeProgramIsFoundInItsDirectory()
    {
        const test::Workshop dir;
        dir.link("tools/say", "/bin/sh");
        QCOMPARE(runCommand({{"tools/say", "-c", "echo here"}, dir.path()}, {}).value().output, "here\n");
    }

    void runningOutOfCpuTimeIsToldApart()
    {
        QCOMPARE(runCommand(shell("ulimit -c 0; kill -XCPU $$"), {}).value().status.kind,
                 ExitStatus::Kind::OutOfCpuTime);
    }

    void anyThreadMayStartAChild()
    {
        std::atomic<int> answered = 0;
        parallelFor(100, [&](std::size_t index) {
            const auto number = std::to_string(index);
            const auto ran = runCommand({{"echo", number}}, {});
            answered += ran && ran->output == number + "\n" ? 1 : 0;
        });
        QCOMPARE(answered.load(), 100);
    }
};

QTEST_GUILESS_MAIN(ChildProcessTest)
#include "child_process_test.moc"
