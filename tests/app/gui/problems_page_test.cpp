#include "app/gui/base/style.h"
#include "app/gui/base/theme.h"
#include "app/gui/widgets/finding_list.h"
#include "app/gui/widgets/finding_view.h"
#include "tests/app/gui/support/drifted_env.h"
#include "tests/app/gui/support/explorer.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>

using namespace ldscope;
using namespace ldscope::test;
using gui::Location;

namespace {

// The pieces of `view` that have this background.
QStringList markedWith(const QTextBrowser* view, const QColor& tint)
{
    QStringList pieces;
    for (QTextBlock block = view->document()->begin(); block.isValid(); block = block.next())
        for (auto piece = block.begin(); !piece.atEnd(); ++piece)
            if (piece.fragment().charFormat().background().color() == tint)
                pieces << piece.fragment().text();
    return pieces;
}

// All that a page's rich text, labels and tooltips would show.
QString renderedText(const QWidget* window)
{
    const auto plain = [](const QString& html) {
        QTextDocument document;
        document.setHtml(html);
        return document.toPlainText();
    };
    QStringList texts;
    for (const QTextBrowser* const view : window->findChildren<QTextBrowser*>())
        texts << view->toPlainText();
    for (const QLabel* const label : window->findChildren<QLabel*>())
        texts << (label->textFormat() == Qt::PlainText ? label->text() : plain(label->text()));
    for (const QAbstractItemView* const view : window->findChildren<QAbstractItemView*>())
        for (int row = 0; view->model() && row < view->model()->rowCount(); ++row)
            texts << plain(view->model()->index(row, 0).data(Qt::ToolTipRole).toString());
    return texts.join('\n');
}

} // namespace

class ProblemsPageTest : public QObject {
    Q_OBJECT
    const DriftedEnv m_env;

    void open(Explorer& explorer) const
    {
        explorer.workspace().setOptions({.caller = {{"HOME", m_env.path()}}});
        explorer.open(m_env.root());
    }

private slots:
    void saysPlainlyThatAllIsWell()
    {
        const DriftedEnv env;
        env.rebuildVision();
        Explorer explorer;
        explorer.open(env.root());
        QVERIFY(!explorer.find<gui::FindingList>()->isVisible());
        QVERIFY(explorer.find<gui::FindingView>()->toPlainText().contains("No problems found"));
    }

    void showsTheInventory()
    {
        auto analysis = std::make_shared<Analysis>(*m_env.check());
        analysis->inventory = {{"CUDA", {"toolkit 12.4"}}};
        Explorer explorer;
        explorer.workspace().show(analysis);
        explorer.go("problems");
        QTest::mouseClick(explorer.find<QAbstractButton>("overview"), Qt::LeftButton);
        QVERIFY(explorer.find<gui::FindingView>()->toPlainText().contains(QRegularExpression("CUDA\\W+toolkit 12.4")));
        clickItem(explorer.find<gui::FindingList>(), "Signature drift");
        QVERIFY(explorer.find<gui::FindingView>()->toPlainText().contains("What to do"));
    }

    void marksWhatDiffersInBothThemes()
    {
        Explorer explorer;
        open(explorer);
        new QAbstractItemModelTester(explorer.find<gui::FindingList>()->model(), this);
        QCOMPARE(rowsOf(explorer.find<gui::FindingList>()), QStringList("Signature drift"));
        for (const auto choice : {gui::ThemeChoice::Dark, gui::ThemeChoice::Light}) {
            gui::applyTheme(choice);
            settle();
            QVERIFY(markedWith(explorer.find<gui::FindingView>(), gui::theme().errorTint).contains("int"));
            QCOMPARE(markedWith(explorer.find<gui::FindingView>(), gui::theme().successTint), QStringList("long"));
        }
    }

    void copiesAFindingWithTheHomeFolderMasked()
    {
        Explorer explorer;
        open(explorer);
        QVERIFY(explorer.workspace().analysis()->findings.at(0).loaderMessage.contains(m_env.path()));
        clickLink(explorer.find<gui::FindingView>(), "Copy as Markdown");
        const std::string copied = QApplication::clipboard()->text().toStdString();
        QVERIFY2(copied.contains("~/venv/lib") && copied.contains("undefined symbol"), copied.c_str());
        QVERIFY(!copied.contains(m_env.path()));

        QApplication::clipboard()->clear();
        explorer.find<gui::FindingList>()->setFocus();
        explorer.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text().toStdString(), copied);

        QApplication::clipboard()->clear();
        explorer.press("Ctrl+Shift+M");
        QVERIFY(QApplication::clipboard()->text().contains("~/venv/lib"));
    }

    void everyRendererShowsTheSameFinding()
    {
        Explorer explorer;
        open(explorer);
        const Finding& finding = explorer.workspace().analysis()->findings.at(0);
        Strings parts{finding.summary, finding.fix, "undefined symbol: _ZN6engine3runEi", "engine::run(", "long"};
        for (const Strings* const list : {&finding.evidence, &finding.binaries})
            parts.insert(parts.end(), list->begin(), list->end());
        for (const FindingPackage& package : finding.packages)
            parts.push_back(package.name + ' ' + package.version);
        QVERIFY(!finding.commands.empty());
        for (const std::string& command : finding.commands)
            parts.push_back(command.substr(command.find(" -m pip"))); // reports mask the folder before that

        QTextDocument markdown;
        markdown.setMarkdown(QString::fromStdString(m_env.ldscope({"check", m_env.root(), "--markdown"}).out));
        QTextDocument page;
        page.setHtml(QString::fromStdString(m_env.ldscope({"check", m_env.root(), "--html"}).out));
        for (const std::string& text :
             {m_env.ldscope({"check", m_env.root()}).out, markdown.toPlainText().toStdString(),
              page.toPlainText().toStdString(), explorer.find<gui::FindingView>()->toPlainText().toStdString()})
            for (const std::string& part : parts)
                QVERIFY2(text.contains(part),
                         qPrintable(QString::fromStdString(part).append(" is not in ").append(text)));
    }

    void listsTheRestOfAFindingOnRequest()
    {
        auto analysis = std::make_shared<Analysis>(*m_env.check());
        for (int index = 0; index < 40; ++index)
            analysis->findings.at(0).symbols.push_back({.name = "extra" + std::to_string(index)});
        Explorer explorer;
        explorer.workspace().show(analysis);
        explorer.go("problems");
        auto* const view = explorer.find<gui::FindingView>();
        QVERIFY(!view->toPlainText().contains("extra39"));
        clickLink(view, "and 31 more");
        QVERIFY(view->toPlainText().contains("extra39"));
        QVERIFY(view->verticalScrollBar()->value() > 0);
    }

    void offersAFindingsFileInItsMenu()
    {
        Explorer explorer;
        open(explorer);
        chooseFromMenu(explorer.find<gui::FindingList>(), "Step Through Its Load");
        QCOMPARE(explorer.window().location(), Location::ofFile(m_env.ops(), "steps:0"));
        explorer.press("F9");
        chooseFromMenu(explorer.find<QAbstractItemView>("steps"), "Copy Demangled Name");
        QCOMPARE(QApplication::clipboard()->text(), "engine::run(int)");
    }

    void exportsTheReport()
    {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        for (const std::string name : {"report.md", "report.html"}) {
            Explorer explorer;
            open(explorer);
            explorer.press("Ctrl+E");
            auto* const field = explorer.window().findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
            field->setText(QString::fromStdString(m_env.path(name)));
            QTest::keyClick(field, Qt::Key_Return);
            settle();
            const std::string report = m_env.read(name);
            QVERIFY(report.contains("vision") && !report.contains(m_env.path()));
            QCOMPARE(report.contains("<html"), name.ends_with("html"));
        }
    }

    void goesFromAProblemToTheSymbolItsProviderAndBack()
    {
        Explorer explorer;
        open(explorer);
        clickLink(explorer.find<gui::FindingView>(), "has this symbol");
        QCOMPARE(explorer.pageName(), "symbols");
        QCOMPARE(explorer.window().location().subject, "_ZN6engine3runEl");
        clickLink(explorer.find<QTextBrowser>("details"), "libengine.so");
        QCOMPARE(explorer.pageName(), "binary");
        QCOMPARE(explorer.window().location().subject, m_env.engineLibrary());
        explorer.press("Alt+Left");
        QCOMPARE(explorer.window().location().subject, "_ZN6engine3runEl");
        explorer.press("Alt+Left");
        QCOMPARE(explorer.window().location(), Location::ofFinding(0));
    }

    void namesFromFilesStayText()
    {
        const std::string markup = "<u>x&amp;";
        const PythonEnv env;
        const std::string library = env.library("lib" + markup + "\x1b.so", "int unused;");
        env.package("pkg", "from . import _ext\n");
        env.extension("pkg._ext", "", {library, "-Wl,-rpath,/" + markup});
        env.library(env.site("pkg/" + markup + ".so"), "int unused;");
        env.install("pkg", "1" + markup);
        Explorer explorer;
        explorer.open(env.link(markup, env.root()));
        const std::string module = env.shown("pkg/_ext" + env.suffix());
        for (const Location& place :
             {Location::ofFinding(0), Location::ofFile(module), Location::ofFile(module, "steps:999"),
              Location::ofFile(env.shown("pkg/" + markup + ".so")), Location::ofPackage("pkg"),
              Location::ofFile(module).on("graph"), Location::ofFile(module).on("whatif")}) {
            explorer.go(place);
            const QString text = renderedText(&explorer.window());
            // Read as HTML, the name would come out as "x&".
            QVERIFY(text.contains("<u>x&amp;"));
            QCOMPARE(text.count("x&"), text.count("<u>x&amp;"));
            QVERIFY(!text.contains('\x1b'));
        }
    }
};

QTEST_MAIN(ProblemsPageTest)
#include "problems_page_test.moc"
