#include "core/host/atomic_file.h"
#include "core/host/files.h"
#include "core/host/known_folders.h"
#include "tests/support/workshop.h"

#include <QTest>

#include <filesystem>
#include <future>

using namespace ldscope;
using namespace ldscope::host;
using ldscope::test::Workshop;
namespace fs = std::filesystem;

class HostFilesTest : public QObject {
    Q_OBJECT
private slots:
    void aWriteReplacesTheFileAndKeepsItsMode()
    {
        const Workshop dir;
        const auto file = dir.write("out/file", "old");
        const auto mode = fs::perms::owner_read | fs::perms::owner_write;
        fs::permissions(file, mode);
        fs::create_hard_link(file, dir.path("before"));
        QVERIFY(writeFileAtomically(file, "new"));
        QCOMPARE(dir.read("out/file"), "new");
        QCOMPARE(dir.read("before"), "old");
        QCOMPARE(fs::status(file).permissions(), mode);
        QCOMPARE(listFolder(dir.path("out")).value().size(), 1U);
    }

    void aWriteFollowsALink()
    {
        const Workshop dir;
        dir.write("file", "old");
        QVERIFY(writeFileAtomically(dir.link("link", "file"), "new"));
        QCOMPARE(dir.read("file"), "new");
        QCOMPARE(linkTarget(dir.path("link")).value(), "file");
    }

    void aFailedWriteNamesTheFileAndTheCause()
    {
        const Workshop dir;
        const auto path = dir.path("absent/file");
        QCOMPARE(writeFileAtomically(path, "x").error().message,
                 "cannot write " + path + ": no such file or directory");
    }

    void aPipeIsWrittenToAndReadAsAStream()
    {
        const Workshop dir;
        dir.mustRun({"mkfifo", "pipe"});
        auto reading = std::async(std::launch::async, [&] { return readStream(dir.path("pipe"), 100, {}); });
        QVERIFY(writeFileAtomically(dir.path("pipe"), "through"));
        QCOMPARE(reading.get().value(), "through");
        QCOMPARE(statusOf(dir.path("pipe")).value().kind, EntryKind::Other);
    }

    void aStreamEndsAtTheLimitOrAStop()
    {
        const Workshop dir;
        QCOMPARE(readStream(dir.write("file", "0123456789"), 4, {}).value(), "0123");
        QVERIFY(readStream(dir.path(), 4, {}).error() == std::errc::is_a_directory);
        dir.mustRun({"mkfifo", "silent"});
        std::stop_source stop;
        auto reading =
            std::async(std::launch::async, [&] { return readStream(dir.path("silent"), 4, stop.get_token()); });
        QCOMPARE(reading.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
        stop.request_stop();
        QCOMPARE(reading.get().value(), "");
    }

    void aTemporaryFolderGoesWithItsContent()
    {
        std::string path;
        {
            const TemporaryFolder folder;
            path = folder.path();
            QCOMPARE(fs::status(path).permissions(), fs::perms::owner_all);
            QVERIFY(writeFileAtomically(path + "/file", "x"));
        }
        QVERIFY(!fs::exists(path));
    }

    void knownFoldersFollowTheUsersVariables()
    {
        const auto folders = knownFolders({{"HOME", "/home//me/"}, {"XDG_CACHE_HOME", "/fast"}, {"XDG_DATA_HOME", ""}});
        QCOMPARE(folders.home, "/home/me");
        QCOMPARE(folders.cache, "/fast");
        QCOMPARE(folders.data, "/home/me/.local/share");
        QCOMPARE(knownFolders({{"HOME", "relative"}}).home, "");
    }

    void theProcessKnowsItsOwnProgram()
    {
        QCOMPARE(executablePath(), fs::canonical(QCoreApplication::arguments().at(0).toStdString()).string());
    }
};

QTEST_GUILESS_MAIN(HostFilesTest)
#include "host_files_test.moc"
