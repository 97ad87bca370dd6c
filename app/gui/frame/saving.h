#pragma once

#include "core/analysis/analysis.h"
#include "core/report/document.h"

class QString;
class QWidget;

// Each asks for a file, writes it in the background, and says in the window of `from` how that went.
namespace ldscope::gui {

void saveSnapshot(QWidget* from, const AnalysisPtr& analysis);
// As Markdown or HTML, by the file's ending. `make` runs on a worker thread.
void saveDocument(QWidget* from, const QString& name, std::function<doc::Document()> make);

} // namespace ldscope::gui
