#include "app/gui/learn/lesson.h"
#include "core/report/json.h"
#include "tests/app/gui/support/explorer.h"
#include "tests/support/workshop.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QListView>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTest>
#include <QTextBrowser>
#include <nlohmann/json.hpp>

using namespace ldscope;
using namespace ldscope::gui;
using test::Explorer;

namespace {

QString textOf(Explorer& explorer)
{
    return explorer.find<QTextBrowser>("lesson")->toPlainText();
}

void click(Explorer& explorer, const QString& button)
{
    QTest::mouseClick(explorer.find<QPushButton>(button), Qt::LeftButton);
    test::settle();
}

} // namespace

class LearnPageTest : public QObject {
    Q_OBJECT
private slots:
    void finishALessonByMouse()
    {
        Explorer explorer;
        explorer.go("learn");
        auto* list = explorer.find<QListView>("lessons");
        auto* text = explorer.find<QTextBrowser>("lesson");
        const QAbstractItemModelTester tester(list->model());
        test::clickItem(list, "Signature drift");
        QVERIFY(textOf(explorer).contains("int stride = 1"));
        QVERIFY(!textOf(explorer).contains("What happens"));
        QVERIFY(!explorer.find<QPushButton>("finish")->isEnabled());

        test::clickLink(text, "It works");
        QVERIFY(textOf(explorer).contains("Not quite. A default is filled in"));
        QVERIFY(textOf(explorer).contains("undefined symbol: _ZN6tensor3sumEPKli"));
        QVERIFY(!explorer.workspace().analysis());

        test::clickLink(text, "Find the broken edge");
        const int place = text->verticalScrollBar()->value();
        QCOMPARE(explorer.window().location(), Location::ofFile("vision/_native.abi3.so").on("graph"));
        QCOMPARE(explorer.workspace().broken()->findings.at(0).kind, FindingKind::SignatureDrift);
        QVERIFY(explorer.workspace().good()->findings.empty());
        explorer.press("Alt+Left");
        QCOMPARE_GT(place, 0);
        QCOMPARE(text->verticalScrollBar()->value(), place);

        click(explorer, "finish");
        QVERIFY(textOf(explorer).startsWith("The two std::string ABIs"));
        QVERIFY(explorer.find<QLabel>("progress")->text().startsWith("1 of 10"));
    }

    void finishEveryLessonByKeyboard()
    {
        Explorer explorer;
        explorer.go("learn");
        explorer.press("Alt+L");
        for (const auto& lesson : std::span(allLessons()).subspan(1)) {
            QTRY_VERIFY2(textOf(explorer).startsWith(lesson.title), lesson.name.c_str());
            const auto right = std::ranges::find(lesson.choices, true, &LessonChoice::right) - lesson.choices.begin();
            explorer.press(std::to_string(right + 1).c_str());
            QVERIFY(textOf(explorer).contains("Right. "));
            explorer.press("Alt+D");
        }
        QTRY_VERIFY(explorer.find<QLabel>("progress")->text().startsWith("10 of 10"));
    }

    void tabOrAClickBesideItsTextPicksAChoice()
    {
        Explorer explorer;
        explorer.go(Location::ofLesson(FindingKind::Cxx11AbiMismatch));
        explorer.press("Tab, Return");
        QVERIFY(textOf(explorer).contains("Right. "));
        click(explorer, "again");
        QVERIFY(!textOf(explorer).contains("Right. "));

        auto* text = explorer.find<QTextBrowser>("lesson");
        QVERIFY(text->find("It works, since"));
        QTest::mouseClick(text->viewport(), Qt::LeftButton, {},
                          {text->viewport()->width() - 40, text->cursorRect().center().y()});
        QTRY_VERIFY(textOf(explorer).contains("Not quite. libstdc++ has both"));
    }

    void aFindingLeadsToItsLessonAndBackToTheTarget()
    {
        const test::Workshop dir;
        dir.library("libgone.so", "void play(void) {}");
        dir.library("site-packages/sound.so", "void play(void); void PyInit_sound(void) { play(); }",
                    {"-L.", "-lgone"});
        Explorer explorer;
        explorer.open(dir.path("site-packages"));
        const auto own = explorer.workspace().analysis();
        test::clickLink(explorer.find<QTextBrowser>("finding"), "Learn why this happens");
        QVERIFY(textOf(explorer).startsWith("RPATH, RUNPATH and @rpath"));
        QVERIFY(textOf(explorer).contains("You came from a finding of kind library-missing"));
        QCOMPARE(explorer.workspace().analysis(), own);
        QVERIFY(explorer.find<QPushButton>("return")->isHidden());

        explorer.press("3");
        test::clickLink(explorer.find<QTextBrowser>("lesson"), "on macOS");
        QCOMPARE(explorer.workspace().analysis()->environment.platform.os, Os::MacOs);
        explorer.press("Alt+Left");
        click(explorer, "return");
        QCOMPARE(explorer.pageName(), "problems");
        QCOMPARE(toText(toJson(explorer.workspace().analysis()->findings)), toText(toJson(own->findings)));
        QVERIFY(!explorer.workspace().other());
    }

    void theLinkLabOpensOnTheLessonsOwnFiles()
    {
        Explorer explorer;
        explorer.go(Location::ofLesson(FindingKind::InitializerDropped));
        explorer.press("3");
        test::clickLink(explorer.find<QTextBrowser>("lesson"), "Open this link");
        QCOMPARE(explorer.pageName(), "link");
        const auto advice = [&] { return explorer.find<QTextBrowser>("advice")->toPlainText(); };
        QVERIFY2(advice().contains("_Z8multiplyll") && !advice().contains("_Z3addll"), qPrintable(advice()));

        explorer.find<QPlainTextEdit>("needs")->setPlainText("ops::add");
        click(explorer, "replay");
        QVERIFY2(advice().contains("_Z3addll"), qPrintable(advice()));
    }

    void theStartPageOffersTheDemo()
    {
        Explorer explorer;
        test::clickItem(explorer.find<QListView>("actions"), "Try the demo");
        QVERIFY(textOf(explorer).contains("libpack.so: cannot open shared object file"));
        QCOMPARE(countOf(explorer.workspace().analysis()->findings, Severity::Error), 2);
        test::clickLink(explorer.find<QTextBrowser>("lesson"), "Problems");
        QCOMPARE(test::rowsOf(explorer.find<QListView>("findings")).size(), 2);
        // The library at fault is libcodec.so, but the graph starts from the module that it breaks.
        explorer.go("graph");
        QVERIFY(explorer.find<QLabel>("caption")->text().startsWith("Around imaging._native"));
        explorer.go("learn");
        test::clickLink(explorer.find<QTextBrowser>("lesson"), "Graph");
        QVERIFY(explorer.find<QLabel>("caption")->text().startsWith("Overview: 9 of 9 files"));
    }
};

QTEST_MAIN(LearnPageTest)
#include "learn_page_test.moc"
