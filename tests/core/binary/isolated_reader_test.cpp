#include "core/binary/isolated_reader.h"

#include <QElapsedTimer>
#include <QProcess>
#include <QTest>

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <thread>

using namespace ldscope;
using namespace std::chrono_literals;

namespace {

// Does what the input says, and answers with its process ID.
void misbehave(const ReaderInput& input, Binary& binary)
{
    binary.fileSize = static_cast<std::uint64_t>(::getpid());
    if (input.image == "crash")
        std::raise(SIGSEGV);
    if (input.image == "allocate")
        binary.soname = std::string(std::size_t{1} << 30U, 'x');
    if (input.image == "refuse")
        throw BadBinary{Defect::Malformed, "it is odd"};
    if (input.image == "print") {
        std::puts("a library's own message");
        std::fflush(stdout);
    }
    if (input.image == "kill the parent")
        ::kill(::getppid(), SIGKILL);
    for (volatile bool spins = input.image == "spin" || input.image == "kill the parent"; spins;) {}
}

const IsolatedReader reader("test", misbehave);

Binary ask(std::string what, const std::stop_token& stop = {}, std::chrono::seconds cpuTime = 1s)
{
    Binary binary{.soname = "known"};
    reader.read({.image = std::move(what)}, binary, stop, host::ReaderLimits{cpuTime, 64 << 20});
    return binary;
}

std::string failureOf(std::string what)
{
    const auto binary = ask(std::move(what));
    return binary.defect == Defect::BeyondReader && binary.soname == "known" ? binary.defectDetail : "";
}

// A zombie has an empty command line.
bool isRunning(std::uint64_t process)
{
    return std::ifstream(fmt::format("/proc/{}/cmdline", process)).peek() != EOF;
}

} // namespace

class IsolatedReaderTest : public QObject {
    Q_OBJECT
private slots:
    void aReaderThatMisbehavesCostsOnlyItsFile()
    {
        QCOMPARE(failureOf("crash"), "it crashed the reader");
        QCOMPARE(failureOf("spin"), "reading it takes too long");
        // A sanitizer's allocator dies where the usual one throws.
        QVERIFY(!failureOf("allocate").empty());
        QCOMPARE(ask("").defect, Defect::None);
    }

    void aRefusalKeepsOnlyWhatWasKnown()
    {
        const auto binary = ask("refuse");
        QCOMPARE(binary.defect, Defect::Malformed);
        QCOMPARE(binary.defectDetail, "it is odd");
        QCOMPARE(binary.soname, "known");
        QCOMPARE(binary.fileSize, 0U);
    }

    void oneProcessServesManyFiles()
    {
        const auto process = ask("").fileSize;
        QVERIFY(process != 0 && std::cmp_not_equal(process, ::getpid()));
        QCOMPARE(ask("print").fileSize, process);
        QCOMPARE(ask(std::string(4 << 20, 'x')).fileSize, process);
    }

    void aProcessThatDiedWhileIdleIsReplaced()
    {
        const auto process = ask("").fileSize;
        QVERIFY(process != 0);
        ::kill(static_cast<pid_t>(process), SIGKILL);
        const auto binary = ask("");
        QCOMPARE(binary.defect, Defect::None);
        QVERIFY(binary.fileSize != process);
    }

    void aStopRequestEndsItAtOnce()
    {
        const auto process = ask("").fileSize;
        std::stop_source stop;
        const std::jthread stopper([&] {
            std::this_thread::sleep_for(100ms);
            stop.request_stop();
        });
        QElapsedTimer timer;
        timer.start();
        const auto stopped = ask("spin", stop.get_token(), 60s);
        QCOMPARE(stopped.defect, Defect::BeyondReader);
        QCOMPARE(stopped.defectDetail, "reading it was cancelled");
        QVERIFY(timer.elapsed() < 10'000);
        QVERIFY(!isRunning(process));
    }

    // The test starts itself, to have a parent that may be killed.
    void aBusyReaderEndsWithItsParent()
    {
        if (qEnvironmentVariableIsSet("LDSCOPE_TEST_PARENT")) {
            std::fputs(std::to_string(ask("").fileSize).c_str(), stderr);
            ask("kill the parent", {}, 60s);
            return;
        }
        QProcess parent;
        parent.setEnvironment(QProcess::systemEnvironment() << "LDSCOPE_TEST_PARENT=1");
        parent.start(QCoreApplication::applicationFilePath(), {QTest::currentTestFunction()});
        QVERIFY(parent.waitForFinished(120'000));
        QCOMPARE(parent.exitStatus(), QProcess::CrashExit);
        const auto process = parent.readAllStandardError().split('\n').last().toULongLong();
        QVERIFY(process != 0);
        QTRY_VERIFY_WITH_TIMEOUT(!isRunning(process), 10'000);
    }
};

QTEST_GUILESS_MAIN(IsolatedReaderTest)
#include "isolated_reader_test.moc"
