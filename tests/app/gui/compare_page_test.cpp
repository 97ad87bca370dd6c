#include "app/gui/graph/graph_view.h"
#include "app/gui/widgets/finding_view.h"
#include "tests/app/gui/support/explorer.h"
#include "tests/support/shapes.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QClipboard>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QTabWidget>
#include <QTest>
#include <QTreeView>

using namespace ldscope;
using namespace ldscope::gui;
using namespace ldscope::test;

namespace {

void click(QWidget* widget)
{
    QTest::mouseClick(widget, Qt::LeftButton, {}, {10, widget->height() / 2});
    settle();
}

void clickTab(Explorer& explorer, int index)
{
    auto* const bar = explorer.find<QTabWidget>("compareTabs")->tabBar();
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
    settle();
}

// A click on the button would not return until its menu closes.
void chooseUnder(QPushButton* button, const QString& text)
{
    QMenu* const menu = button->menu();
    menu->popup({});
    const auto actions = menu->actions();
    const auto chosen = std::ranges::find_if(actions, [&](const QAction* one) { return one->text().contains(text); });
    QVERIFY(chosen != actions.end());
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*chosen).center());
    button->activateWindow(); // with no window manager, nothing else gives the keyboard back
    settle();
}

void answerDialog(Explorer& explorer, const std::string& file)
{
    const QPointer dialog = explorer.window().findChild<QFileDialog*>();
    QVERIFY(dialog);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(file));
    static_cast<QDialog*>(dialog)->accept();
    settle();
    QTRY_VERIFY(!dialog);
}

QString headline(Explorer& explorer)
{
    return explorer.find<QLabel>("headline")->text();
}

QString currentRow(Explorer& explorer)
{
    return explorer.find<QTreeView>("brokenPane")->currentIndex().siblingAtColumn(2).data().toString();
}

} // namespace

class ComparePageTest : public QObject {
    Q_OBJECT
    const ShapesEnv m_good;
    const ShapesEnv m_broken{ShapesEnv::State::Drifted};

private slots:
    void compareTwoEnvironmentsByClick()
    {
        Explorer explorer;
        explorer.open(m_good.root());
        explorer.open(m_broken.root());
        explorer.go("compare");
        chooseUnder(explorer.find<QPushButton>("compareWith"), QString::fromStdString(m_good.root()));
        QCOMPARE(headline(explorer), "1 new error. The likeliest cause: geometry changed from 1.0 to 2.0.");
        auto* const details = explorer.find<FindingView>();
        QVERIFY(details->toPlainText().contains("confirmed cause"));
        clickLink(details, "Copy");
        QVERIFY(QGuiApplication::clipboard()->text().endsWith("geometry==1.0"));

        // From the package to the library, the symbol and its two signatures.
        clickLink(details, "side by side");
        QVERIFY(currentRow(explorer).endsWith("geometry/libgeo.so"));
        clickItem(explorer.find<QTreeView>("goodPane"), "geo::area(int)");
        QVERIFY(currentRow(explorer).endsWith("geo::area(long)"));
        QVERIFY(explorer.find<QTextBrowser>("rowDetails")->toPlainText().contains("still needed by _core"));

        clickTab(explorer, 2);
        const auto& nodes = explorer.find<GraphView>()->graph().nodes;
        QVERIFY(std::ranges::any_of(nodes, [](const auto& node) { return node.key.ends_with("libgeo.so"); }));

        explorer.go("problems");
        explorer.press("Alt+Left");
        QCOMPARE(explorer.find<QTabWidget>("compareTabs")->currentIndex(), 2);

        click(explorer.find<QPushButton>("swapSides"));
        QCOMPARE(headline(explorer), "No new errors; 1 error fixed.");
    }

    void compareTwoEnvironmentsByKey()
    {
        Explorer explorer;
        explorer.open(m_good.root(), m_broken.root());
        QCOMPARE(explorer.pageName(), "compare");
        explorer.press("Down");
        QVERIFY(explorer.find<FindingView>()->toPlainText().contains("Only the broken side has this"));

        explorer.press("Ctrl+F, F8");
        QVERIFY(currentRow(explorer).endsWith("geometry"));
        explorer.press("F8, F8, Shift+F8");
        QVERIFY(currentRow(explorer).endsWith("geometry/libgeo.so"));
        explorer.type("_core");
        QVERIFY(rowsOf(explorer.find<QTreeView>("goodPane")).front().contains("shapes"));
        explorer.press("Alt+S");
        QTRY_COMPARE(headline(explorer), "No new errors; 1 error fixed.");
    }

    void thePanesStayAligned()
    {
        Explorer explorer;
        explorer.open(m_good.root(), m_broken.root());
        clickTab(explorer, 1);
        auto* const left = explorer.find<QTreeView>("goodPane");
        auto* const right = explorer.find<QTreeView>("brokenPane");
        const QAbstractItemModelTester tester(left->model());
        QVERIFY(rowsOf(left).filter("libc.so.6").isEmpty());
        click(explorer.find<QCheckBox>("onlyDifferences"));
        QVERIFY(!rowsOf(left).filter("libc.so.6").isEmpty());

        clickItem(left, "libc.so.6");
        QTest::keyClick(right, Qt::Key_Home);
        for (int row = 0; row < left->model()->rowCount(); ++row)
            right->expand(left->model()->index(row, 0));
        QTest::keyClick(right, Qt::Key_End);
        settle();
        const QModelIndex last = right->currentIndex();
        QVERIFY(right->verticalScrollBar()->value() > 0);
        QCOMPARE(left->visualRect(last.siblingAtColumn(0)).top(), right->visualRect(last.siblingAtColumn(2)).top());
    }

    void saveThenCompareWithTheSnapshotAndExport()
    {
        const Workshop shop;
        Explorer explorer;
        explorer.open(m_good.root());
        explorer.press("Ctrl+S");
        answerDialog(explorer, shop.path("yesterday"));
        explorer.open(shop.path("yesterday.ldscope"), m_good.root());
        QCOMPARE(headline(explorer), "No differences.");

        explorer.open(shop.path("yesterday.ldscope"), m_broken.root());
        for (const std::string name : {"diff.md", "diff.html"}) {
            chooseUnder(explorer.find<QPushButton>("exportComparison"), "Save as");
            answerDialog(explorer, shop.path(name));
            QVERIFY(shop.read(name).contains("geometry changed from 1.0 to 2.0"));
            QCOMPARE(shop.read(name).contains("<style>"), name.ends_with("html"));
        }
    }
};

QTEST_MAIN(ComparePageTest)
#include "compare_page_test.moc"
