#include "core/source/folder_source.h"
#include "core/source/overlay_source.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace ldscope;
using ldscope::test::ScratchFolder;

namespace {

std::string namesIn(const SourcePtr& source, std::string_view folder)
{
    Strings names;
    for (const auto& entry : source->entries(folder))
        names.push_back(entry.name);
    return join(names, " ");
}

} // namespace

class OverlaySourceTest : public QObject {
    Q_OBJECT
    ScratchFolder m_dir;
    SourcePtr m_base = overlay(openFolder(m_dir.path("base")), {mountLink("/lib64", "lib")});
    SourcePtr m_upper = openFolder(m_dir.path("upper"));

private slots:
    void initTestCase()
    {
        m_dir.write("base/lib/a", "base");
        m_dir.write("base/lib/b", "base");
        m_dir.write("upper/b", "upper");
        m_dir.write("upper/c", "upper");
    }

    void foldersMergeAndTheLastMountWins()
    {
        const auto tree = overlay(m_base, {{"/lib", m_upper}, mountBytes("/lib/c", "last")});
        QCOMPARE(namesIn(tree, "/lib"), "a b c");
        QCOMPARE(tree->readText("/lib/a").value(), "base");
        QCOMPARE(tree->readText("/lib/b").value(), "upper");
        QCOMPARE(tree->readText("/lib/c").value(), "last");
    }

    void theUppermostTreeSaysWhatAnEntryIs()
    {
        const auto tree = overlay(m_base, {{"/lib", m_upper}, {"/lib/a", m_upper}, mountLink("/lib/b", "a")});
        const auto& entries = tree->entries("/lib");
        QCOMPARE(namesIn(tree, "/lib"), "a b c");
        QCOMPARE(entries.at(0).kind, EntryKind::Directory);
        QCOMPARE(entries.at(1).kind, EntryKind::Symlink);
        // The second time, the folder is known and no tree is asked.
        for (int time = 0; time < 2; ++time) {
            QVERIFY(tree->isDirectory("/lib/b") && !tree->isFile("/lib/b"));
            QVERIFY(tree->isFile("/lib/b/c") && !tree->isDirectory("/lib/b/c"));
        }
    }

    void hidingAppliesToTheBaseOnly()
    {
        QCOMPARE(namesIn(overlay(m_base, {{"/lib", m_upper}}, {"/lib"}), "/lib"), "b c");
        const auto tree = overlay(m_base, {}, {"/lib/a"});
        QCOMPARE(namesIn(tree, "/lib"), "b");
        QCOMPARE(tree->readText("/lib64/a").error().kind, Error::Kind::NotFound);
        QCOMPARE(namesIn(m_base, "/lib"), "a b");
    }

    void theParentsOfAMountAppear()
    {
        const auto tree = overlay(nullptr, {mountBytes("/deep/er/file", "x")});
        QCOMPARE(namesIn(tree, "/"), "deep");
        QVERIFY(tree->isDirectory("/deep/er"));
        QCOMPARE(tree->listing("/other").error().kind, Error::Kind::NotFound);
    }

    void linksResolveInTheMergedTree()
    {
        const auto tree = overlay(m_base, {{"/lib", m_upper}, mountLink("/short", "/lib64/../lib/a")});
        QCOMPARE(tree->readText("/lib64/c").value(), "upper");
        QCOMPARE(tree->realPath("/short").value(), "/lib/a");
    }

    void aMountReplacesALinkOnItsWay()
    {
        const auto tree = overlay(m_base, {mountBytes("/lib64/new", "x")});
        QCOMPARE(namesIn(tree, "/lib64"), "new");
        QVERIFY(!tree->isFile("/lib64/a"));
    }
};

QTEST_GUILESS_MAIN(OverlaySourceTest)
#include "overlay_source_test.moc"
