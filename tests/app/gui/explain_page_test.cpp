#include "app/gui/widgets/finding_list.h"
#include "app/gui/widgets/finding_view.h"
#include "tests/app/gui/support/explorer.h"
#include "tests/core/explain/samples.h"
#include "tests/support/python_env.h"

#include <QCheckBox>
#include <QClipboard>
#include <QLabel>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTest>
#include <QTextBlock>

using namespace ldscope;
using namespace ldscope::gui;
using namespace ldscope::test;

namespace {

void paste(Explorer& explorer, const std::string& text)
{
    explorer.go("explain");
    QGuiApplication::clipboard()->setText(QString::fromStdString(text));
    explorer.press("Ctrl+V");
}

void drop(Explorer& explorer, const std::string& file)
{
    auto* const page = explorer.go("explain");
    QMimeData dragged;
    dragged.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
    QDragEnterEvent enter({}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
    QCoreApplication::sendEvent(page, &enter);
    QDropEvent release({}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
    QCoreApplication::sendEvent(page, &release);
    settle();
}

QString answer(Explorer& explorer)
{
    return explorer.find<FindingView>()->toPlainText();
}

QString currentLine(Explorer& explorer)
{
    return explorer.find<QTextEdit>("log")->textCursor().block().text();
}

bool shows(Explorer& explorer, const QString& text)
{
    return std::ranges::any_of(explorer.window().findChildren<QLabel*>(),
                               [&](const QLabel* label) { return label->isVisible() && label->text().contains(text); });
}

} // namespace

class ExplainPageTest : public QObject {
    Q_OBJECT
private slots:
    void pasteAnErrorAndReachTheFix()
    {
        Explorer explorer;
        paste(explorer, "ImportError: libGL.so.1: cannot open shared object file: No such file or directory");
        QVERIFY(answer(explorer).contains("sudo apt-get install libgl1"));

        paste(explorer, oldRuntime);
        QVERIFY(answer(explorer).contains("GCC 11") && !answer(explorer).contains("libGL"));
        QVERIFY(currentLine(explorer).endsWith("exception_ptr::_M_addref()"));
        clickLink(explorer.find<FindingView>(), "Copy as Markdown");
        QVERIFY(QGuiApplication::clipboard()->text().contains("runtime-too-old"));
    }

    void theOpenTargetConfirms()
    {
        const PythonEnv env;
        env.extension("pkg._core", "", {env.library(env.site("pkg/libs/libhelp.so.1"), "int help;")});
        env.package("pkg", "from . import _core");
        Explorer explorer;
        paste(explorer, env.importError("pkg"));
        QVERIFY(answer(explorer).contains("likely"));
        explorer.open(env.root());
        explorer.go("explain");
        QVERIFY(answer(explorer).contains("confirmed") && answer(explorer).contains("pkg/libs"));
        explorer.find<QCheckBox>("confirm")->click();
        settle();
        QVERIFY(answer(explorer).contains("likely"));
    }

    void aDroppedLogIsShownAroundItsErrors()
    {
        const Workshop shop;
        const auto filler = replaceAll(std::string(5000, '.'), ".", "copying a file\n");
        Explorer explorer;
        drop(explorer, shop.write("build.log", pthreadProbes + filler + neverBuilt));
        QVERIFY(currentLine(explorer).startsWith("> 5012  error: can't copy"));
        QVERIFY(explorer.find<QTextEdit>("log")->document()->blockCount() < 100);
        clickItem(explorer.find<FindingList>(), "Harmless");
        QVERIFY(currentLine(explorer).contains("pthread_create"));

        drop(explorer, shop.write("log.gz", std::string_view("\x1f\x8b\x08\0", 4)));
        QVERIFY(shows(explorer, "log.gz is not text"));
    }

    void typedTextIsExplainedToo()
    {
        Explorer explorer;
        explorer.go("explain");
        explorer.type("KeyError");
        QTRY_VERIFY(shows(explorer, "No native error"));
    }

    void aMissingRegistrationLeadsToTheLinkPage()
    {
        Explorer explorer;
        paste(explorer, unknownOp);
        clickLink(explorer.find<FindingView>(), "link lab");
        QCOMPARE(explorer.pageName(), "link");
        QCOMPARE(explorer.find<QPlainTextEdit>("needs")->toPlainText(), "aten::mul");
    }
};

QTEST_MAIN(ExplainPageTest)
#include "explain_page_test.moc"
