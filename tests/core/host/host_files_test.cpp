#include "core/host/atomic_file.h"
#include "core/host/native_paths.h"
#include "core/host/same_file.h"
#include "core/host/this_process.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

#include <algorithm>

using namespace ldscope;
using namespace ldscope::host;
using ldscope::test::ScratchFolder;
namespace fs = std::filesystem;

namespace {

std::string namesIn(const std::string& folder)
{
    Strings names;
    for (const auto& entry : listFolder(folder).value_or(std::vector<Entry>()))
        names.push_back(entry.name + (entry.kind == EntryKind::Directory ? "/" : ""));
    std::ranges::sort(names);
    return join(names, " ");
}

} // namespace

class HostFilesTest : public QObject {
    Q_OBJECT
private slots:
    void aWriteReplacesTheFileInOneStep()
    {
        const ScratchFolder dir;
        const auto file = dir.write("out/file", "old");
        fs::create_hard_link(dir.native("out/file"), dir.native("before"));
        QVERIFY(writeFileAtomically(file, "new\n"));
        QCOMPARE(dir.read("out/file"), "new\n");
        QCOMPARE(dir.read("before"), "old");
        QCOMPARE(namesIn(dir.path("out")), "file");
    }

    void aFileIsTheSameUnderEverySpellingThatOpensIt()
    {
        const ScratchFolder dir;
        const auto file = dir.write("env/file", "bytes");
        QVERIFY(isSameFile(dir.path("env/../env"), dir.path("env")));
        QCOMPARE(isSameFile(file, dir.path("ENV/File")), fs::exists(dir.native("ENV/File")));
        QVERIFY(!isSameFile(file, dir.write("env/copy", "bytes")));
        QVERIFY(!isSameFile(file, ""));
        QVERIFY(!isSameFile(dir.path("absent"), dir.path("absent")));
    }

    void aFailedWriteNamesTheFileAndTheCause()
    {
        const ScratchFolder dir;
        const auto path = dir.path("absent/file");
        QCOMPARE(writeFileAtomically(path, "x").error().message,
                 "cannot write " + path + ": no such file or directory");
        QCOMPARE(writeFileAtomically(dir.path(), "x").error().message,
                 "cannot write " + dir.path() + ": is a directory");
    }

    void typedPathsWork()
    {
        const ScratchFolder dir;
        QVERIFY(writeFileAtomically(nativePath(dir.path("whole")), "x"));
        const auto before = fs::current_path();
        fs::current_path(dir.native());
        const auto here = workingDirectory();
        const auto written = writeFileAtomically("./relative", "y").has_value();
        const auto read = readStream("whole", 9, {});
        fs::current_path(before);
        QCOMPARE(here, dir.path());
        QVERIFY(written);
        QCOMPARE(read.value() + dir.read("relative"), "xy");
        QCOMPARE(pathFromNative(nativePath(dir.path("a/b"))), dir.path("a/b"));
    }

    void foldersListNamesAndKinds()
    {
        const ScratchFolder dir;
        dir.write("sub/inner", "");
        const auto file = dir.write("caf\u00e9 \u65e5\U0001F600", "12345");
        QCOMPARE(namesIn(dir.path()), "caf\u00e9 \u65e5\U0001F600 sub/");
        QCOMPARE(statusOf(file).value().size, 5U);
        QCOMPARE(statusOf(dir.path("sub")).value().kind, EntryKind::Directory);
        QCOMPARE(statusOf("/").value().kind, EntryKind::Directory);
        QVERIFY(statusOf(dir.path("absent")).error() == std::errc::no_such_file_or_directory);
        QVERIFY(listFolder(dir.path("absent")).error() == std::errc::no_such_file_or_directory);
        QVERIFY(listFolder(file).error() == std::errc::not_a_directory);
        QVERIFY(!linkTarget(file));
    }

    void hardLinksShareAnIdentity()
    {
        const ScratchFolder dir;
        const auto identity = [&](const char* name) { return statusOf(dir.path(name)).value().identity; };
        for (const std::string name : {"a", "b"}) {
            dir.write(name, "");
            QCOMPARE(identity(name.c_str()), 0U);
            fs::create_hard_link(dir.native(name), dir.native(name + "2"));
        }
        QCOMPARE(identity("a"), identity("a2"));
        QVERIFY(identity("a") != identity("b"));
    }

    void aStreamEndsAtTheLimit()
    {
        const ScratchFolder dir;
        QCOMPARE(readStream(dir.write("file", "0123456789"), 4, {}).value(), "0123");
        QVERIFY(readStream(dir.path(), 4, {}).error() == std::errc::is_a_directory);
    }

    void aScratchFileGrowsBetweenReads()
    {
        const auto scratch = openScratchFile().value();
        std::string bytes(8, '-');
        QVERIFY(append(scratch, "abc"));
        QCOMPARE(readAt(scratch, 0, std::span(bytes).first(1)), 1U);
        QVERIFY(append(scratch, "def"));
        QCOMPARE(readAt(scratch, 1, bytes), 5U);
        QCOMPARE(bytes, "bcdef---");
        closeFile(scratch);
    }

    void aTemporaryFolderGoesWithItsContent()
    {
        std::string path;
        {
            const TemporaryFolder folder;
            path = folder.path();
            QVERIFY(makeFolders(path + "/a/b"));
            QVERIFY(writeFileAtomically(path + "/a/b/file", "x"));
        }
        QVERIFY(path.starts_with('/') && !statusOf(path));
        QCOMPARE(TemporaryFolder(path).path(), "");
    }

    void theCacheMovesAndExpiresEntries()
    {
        const ScratchFolder dir;
        dir.write("draft/file", "x");
        dir.write("old", "");
        QVERIFY(moveFile(dir.path("draft"), dir.path("kept")));
        fs::last_write_time(dir.native("old"), fs::file_time_type::clock::now() - std::chrono::hours(72));
        removeEntriesOlderThan(dir.path(), std::chrono::hours(48));
        QCOMPARE(namesIn(dir.path()), "kept/");
    }
};

QTEST_GUILESS_MAIN(HostFilesTest)
#include "host_files_test.moc"
