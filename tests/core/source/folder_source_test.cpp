#include "core/source/folder_source.h"
#include "tests/support/workshop.h"

#include <QTest>

using namespace ldscope;
using test::Workshop;

class FolderSourceTest : public QObject {
    Q_OBJECT
private slots:
    void linksCannotLeaveASysroot()
    {
        const Workshop dir;
        dir.write("root/etc/passwd", "inside");
        dir.link("root/absolute", "/etc/passwd");
        dir.link("root/climbing", "../../../../../etc/passwd");
        const auto source = openFolder(dir.path("root"));
        QCOMPARE(source->readText("/absolute").value(), "inside");
        QCOMPARE(source->readText("/climbing").value(), "inside");
    }

    void dotDotLeavesTheLinksTarget()
    {
        const Workshop dir;
        dir.write("a/b/file", "");
        dir.link("short", "a/b");
        QCOMPARE(openFolder()->realPath(dir.path("short/..")).value(), dir.path("a"));
    }

    void loopsAndPipesAreErrors()
    {
        const Workshop dir;
        dir.link("loop", "loop");
        dir.mustRun({"mkfifo", "pipe.so"});
        QCOMPARE(openFolder()->realPath(dir.path("loop")).error().kind, Error::Kind::Loop);
        QVERIFY(openFolder()->readText(dir.path("pipe.so")).error().message.contains("not a regular file"));
    }

    void aFileThatShrinksIsAnError()
    {
        const Workshop dir;
        const auto file = openFolder()->open(dir.write("lib.so", std::string(9000, 'x')));
        dir.mustRun({"truncate", "-s", "10", "lib.so"});
        QVERIFY(!file.value()->read(5000, 100).has_value());
    }

    void hashesAgreeWithSha256sum()
    {
        const Workshop dir;
        const auto file = dir.write("data", std::string(3'000'000, 'x'));
        QCOMPARE(openFolder()->sha256(file).value(), dir.mustRun({"sha256sum", file}).out.substr(0, 64));
    }
};

QTEST_GUILESS_MAIN(FolderSourceTest)
#include "folder_source_test.moc"
