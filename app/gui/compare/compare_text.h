#pragma once

#include "app/gui/compare/diff_rows.h"

#include <QString>

// The compare page's details, as HTML. Links to files and packages lead to their rows in the two panes.
namespace ldscope::gui {

QString suspectHtml(const Comparison& comparison, const Suspect& suspect);
QString silentChangeHtml(const Comparison& comparison, const SilentChange& change);
QString summaryHtml(const Comparison& comparison);
QString rowHtml(const Comparison& comparison, const DiffRow& row);

} // namespace ldscope::gui
