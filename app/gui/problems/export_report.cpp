#include "app/gui/problems/export_report.h"

#include "app/gui/frame/main_window.h"
#include "app/gui/widgets/rich_text.h"
#include "core/base/atomic_file.h"
#include "core/report/html.h"
#include "core/report/markdown.h"

#include <QFileDialog>

namespace ldscope::gui {
namespace {

Task& oneOffTask(QWidget* owner)
{
    auto* const task = new Task(owner);
    QObject::connect(task, &Task::runningChanged, task, [task](bool running) {
        if (!running)
            task->deleteLater();
    });
    return *task;
}

void saveReport(MainWindow* window, const AnalysisPtr& analysis, const QString& path)
{
    const bool asHtml = QFileInfo(path).suffix().startsWith("htm", Qt::CaseInsensitive);
    oneOffTask(window).run(
        [analysis, asHtml, file = path.toStdString()](const Job&) {
            return writeFileAtomically(file, asHtml ? checkHtml(*analysis) : checkMarkdown(*analysis));
        },
        [window, path](const Result<void>& saved) {
            if (saved)
                showStatus(window, QObject::tr("Saved %1.").arg(path));
            else
                emit window->document().failed(shown(saved.error().message));
        });
}

} // namespace

void chooseReportFile(QWidget* from, const AnalysisPtr& analysis)
{
    MainWindow* const window = windowOf(from);
    auto* const dialog = new QFileDialog(window, QObject::tr("Export the Report"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters({QObject::tr("Markdown (*.md)"), QObject::tr("HTML (*.html)")});
    dialog->setDefaultSuffix("md");
    dialog->selectFile("ldscope-report");
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.contains("html") ? "html" : "md");
    });
    QObject::connect(dialog, &QFileDialog::fileSelected, window,
                     [window, analysis](const QString& path) { saveReport(window, analysis, path); });
    dialog->open();
}

void copyReport(QWidget* from, const AnalysisPtr& analysis)
{
    oneOffTask(from).run([analysis](const Job&) { return QString::fromStdString(checkMarkdown(*analysis)); },
                         [from](const QString& text) { copyText(from, text); });
}

} // namespace ldscope::gui
