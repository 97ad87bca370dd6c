#pragma once

#include "core/analysis/analysis.h"

class QWidget;

// The whole report, with the home folder masked. These return at once; the window tells how it went.
namespace ldscope::gui {

void chooseReportFile(QWidget* from, const AnalysisPtr& analysis);
void copyReport(QWidget* from, const AnalysisPtr& analysis); // as Markdown

} // namespace ldscope::gui
