#include "core/source/folder_source.h"
#include "core/source/overlay_source.h"
#include "core/source/readings.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

#include <filesystem>
#include <thread>

using namespace ldscope;
using test::ScratchFolder;

namespace {

std::shared_ptr<const std::string> textOf(Readings& readings, const SourcePtr& source, const std::string& path,
                                          unsigned manner = 0, const std::stop_token& stop = {})
{
    const auto file = source->open(path).value();
    const auto read = [&] { return std::make_shared<std::string>(file->readAll(100).value()); };
    return readings.of<std::string>(*file, manner, read, stop);
}

} // namespace

class ReadingsTest : public QObject {
    Q_OBJECT
private slots:
    void oneFileIsReadOnceUnderAnyNameAndOverlay()
    {
        const ScratchFolder dir;
        dir.write("a", "text");
        dir.write("copy", "text");
        std::filesystem::create_hard_link(dir.native("a"), dir.native("link"));
        Readings readings;
        const auto source = openFolder();
        const auto first = textOf(readings, source, dir.path("a"));
        QCOMPARE(textOf(readings, source, dir.path("link")), first);
        QCOMPARE(textOf(readings, overlay(source, {}, {dir.path("copy")}), dir.path("a")), first);
        QVERIFY(textOf(readings, source, dir.path("copy")) != first);
        QVERIFY(textOf(readings, source, dir.path("a"), 1) != first);
        QCOMPARE(*textOf(readings, overlay(source, {mountBytes(dir.path("a"), "over")}), dir.path("a")), "over");
    }

    void aChangeShowsThoughItKeepsTheSizeAndTheDate()
    {
        const ScratchFolder dir;
        dir.write("a", "old");
        Readings readings;
        const auto old = textOf(readings, openFolder(), dir.path("a"));
        const auto date = std::filesystem::last_write_time(dir.native("a"));
        std::this_thread::sleep_for(
            std::chrono::milliseconds(20)); // a file system's clock ticks every few milliseconds
        dir.write("a", "new");
        std::filesystem::last_write_time(dir.native("a"), date);
        QCOMPARE(*textOf(readings, openFolder(), dir.path("a")), "new");
    }

    void nothingIsKeptAliveOrSharedAfterAStop()
    {
        const ScratchFolder dir;
        dir.write("a", "text");
        Readings readings;
        const std::weak_ptr dropped = textOf(readings, openFolder(), dir.path("a"));
        QVERIFY(dropped.expired());
        std::stop_source stop;
        stop.request_stop();
        const auto incomplete = textOf(readings, openFolder(), dir.path("a"), 0, stop.get_token());
        QVERIFY(textOf(readings, openFolder(), dir.path("a")) != incomplete);
    }

    void aKeptReadingOutlivesItsUserButAFailureDoesNot()
    {
        const ScratchFolder dir;
        dir.write("a", "text");
        const auto file = openFolder()->open(dir.path("a")).value();
        Readings readings;
        QVERIFY(!readings.kept<int>(*file, 0, [] { return std::shared_ptr<int>(); }));
        QCOMPARE(*readings.kept<int>(*file, 0, [] { return std::make_shared<int>(1); }), 1);
        QCOMPARE(*readings.kept<int>(*file, 0, [] { return std::make_shared<int>(2); }), 1);
    }

    void whatIsMadeOfReadingsDependsOnTheirOrder()
    {
        const int one = 1;
        const int two = 2;
        Readings readings;
        const auto make = [] { return std::make_shared<int>(); };
        const auto first = readings.madeOf<int>({&one, &two}, 0, make);
        QCOMPARE(readings.madeOf<int>({&one, &two}, 0, make), first);
        QVERIFY(readings.madeOf<int>({&two, &one}, 0, make) != first);
        QVERIFY(readings.madeOf<int>({&one}, 0, make) != first);
        QVERIFY(readings.madeOf<int>({&one, &two}, 1, make) != first);
    }
};

QTEST_GUILESS_MAIN(ReadingsTest)
#include "readings_test.moc"
