#include "app/gui/widgets/finding_view.h"
#include "tests/app/gui/support/explorer.h"
#include "tests/support/fix_lab.h"

#include <QCheckBox>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTableView>
#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// The explorer starts installers with its own variables.
void adoptVariables(const FixLab& lab)
{
    qunsetenv("PIP_NO_INDEX");
    for (const auto* name : {"PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL"})
        qunsetenv(name);
    for (const auto& [name, value] : lab.variables)
        qputenv(name.c_str(), value);
    for (const auto* name : {"XDG_CACHE_HOME", "XDG_DATA_HOME"})
        qputenv(name, lab.path(name));
}

void click(Explorer& explorer, const char* name)
{
    QTest::mouseClick(explorer.find<QPushButton>(name), Qt::LeftButton);
}

void answer(Explorer& explorer, const QString& text)
{
    QMessageBox* box = nullptr;
    QVERIFY(QTest::qWaitFor([&] { return (box = explorer.window().findChild<QMessageBox*>()) && box->isVisible(); },
                            60'000));
    auto buttons = box->buttons();
    buttons.removeIf([&](const QAbstractButton* button) { return !button->text().contains(text); });
    QCOMPARE(buttons.size(), 1);
    QTest::mouseClick(buttons.front(), Qt::LeftButton);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

QString headline(Explorer& explorer)
{
    return explorer.find<QLabel>("headline")->text();
}

} // namespace

class FixPageTest : public QObject {
    Q_OBJECT

private slots:
    void fromAFindingToACuredEnvironment()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv({"shapes==1.0", "geometry==2.0"});
        const IndexServer index(lab);
        lab.useIndex(index.url());
        adoptVariables(lab);
        Explorer explorer;
        explorer.open(lab.target);
        explorer.go("fix");
        QCOMPARE(index.downloads(), Strings());

        explorer.go("problems");
        clickLink(explorer.find<gui::FindingView>(), "Find a version that fits");
        settle();
        QCOMPARE(explorer.pageName(), "fix");
        QCOMPARE(headline(explorer), "A fix is proven");
        const QStringList rows = rowsOf(explorer.find<QTableView>("candidates"));
        QCOMPARE(rows.size(), 4);
        QVERIFY2(rows[1].startsWith("shapes | 2.0") && rows[1].contains("fits"), qPrintable(rows[1]));

        auto* const tabs = explorer.find<QTabBar>("plans");
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(1).center());
        click(explorer, "copy");
        QVERIFY(QGuiApplication::clipboard()->text().endsWith("pip install --no-deps geometry==1.0"));
        click(explorer, "preview");
        settle();
        QCOMPARE(explorer.pageName(), "compare");
        QCOMPARE(kindsOf(*explorer.workspace().good()), "");
        QCOMPARE(kindsOf(*explorer.workspace().broken()), "error signature-drift");

        explorer.press("Alt+Left");
        click(explorer, "apply");
        answer(explorer, "Cancel");
        settle();
        QVERIFY(!lab.imports());
        click(explorer, "apply");
        answer(explorer, "Apply");
        settle();
        QVERIFY(lab.imports());
        QCOMPARE(headline(explorer), "The plan was applied");
        QVERIFY(explorer.find<QTextBrowser>("plan")->toPlainText().contains("geometry==2.0"));
        QVERIFY(explorer.find<QPlainTextEdit>("log")->toPlainText().contains("Successfully installed geometry-1.0"));
        QCOMPARE(kindsOf(*explorer.workspace().analysis()), "");
    }

    void candidatesFillInAndTheSearchCanBeCancelled()
    {
        FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int");
        lab.wheels.shapes("3.0", "char");
        lab.makeVenv({"shapes==1.0", "geometry==2.0"});
        lab.write(lab.wheels.geometry("1.0", "int") + ".size", "700000000");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        adoptVariables(lab);
        Explorer explorer;
        explorer.open(lab.target);
        explorer.press("Ctrl+Shift+F");
        click(explorer, "search");
        answer(explorer, "Download");
        // That download never ends.
        QTRY_VERIFY(rowsOf(explorer.find<QTableView>("candidates")).join("").startsWith("shapes | 3.0"));
        QCOMPARE(explorer.find<QPushButton>("search")->text(), "Cancel");
        click(explorer, "search");
        settle();
        QCOMPARE(headline(explorer), "The search was cancelled");
    }

    void optionsAreTypedAndAWheelCanBeTried()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv({"shapes==1.0", "geometry==2.0"});
        adoptVariables(lab);
        Explorer explorer;
        explorer.open(lab.target);
        explorer.go("fix");
        QTest::keyClicks(explorer.find<QLineEdit>("folder"), QString::fromStdString(lab.path("wheels")));
        QTest::keyClick(explorer.find<QCheckBox>("offline"), Qt::Key_Space);
        explorer.find<QLineEdit>("keep")->setFocus();
        explorer.type("shapes");
        explorer.press("Return");
        QVERIFY(explorer.find<QTextBrowser>("plan")->toPlainText().contains("Move geometry from 2.0 to 1.0"));

        explorer.go("whatif");
        explorer.find<QLineEdit>("package")->setFocus();
        explorer.type(QString::fromStdString(lab.wheels.shapes("2.0", "long")));
        explorer.press("Return");
        QCOMPARE(headline(explorer), "1 more file would load");
        QVERIFY(!lab.imports());
    }
};

QTEST_MAIN(FixPageTest)
#include "fix_page_test.moc"
