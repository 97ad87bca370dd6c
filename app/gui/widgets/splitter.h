#pragma once

#include <QSplitter>

namespace ldscope::gui {

// Two panes that cannot be collapsed. `firstShare` is the percentage of the room that the first starts with.
QSplitter* splitterOf(const char* name, Qt::Orientation orientation, QWidget* first, QWidget* second, int firstShare);

} // namespace ldscope::gui
