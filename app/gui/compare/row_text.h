#pragma once

#include "app/gui/compare/diff_rows.h"

#include <QString>

namespace ldscope::gui {

// The selected row of the two panes in full, as HTML.
QString rowHtml(const Comparison& comparison, const DiffRow& row);

} // namespace ldscope::gui
