#include "app/gui/frame/export_report.h"

#include "app/gui/base/location.h"
#include "app/gui/base/task.h"
#include "app/gui/frame/saving.h"
#include "core/report/check_document.h"
#include "core/report/markdown.h"

#include <QWidget>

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

} // namespace

void chooseReportFile(QWidget* from, const AnalysisPtr& analysis)
{
    saveDocument(from, "ldscope-report", [analysis] { return doc::checkDocument(*analysis, doc::Extent::report()); });
}

void copyReport(QWidget* from, const AnalysisPtr& analysis)
{
    oneOffTask(from).run(
        [analysis](const Job&) {
            return QString::fromStdString(toMarkdown(doc::checkDocument(*analysis, doc::Extent::report())));
        },
        [from](const QString& text) { copyText(from, text); });
}

} // namespace ldscope::gui
