#pragma once

#include "app/gui/frame/location.h"

class QMenu;

namespace ldscope::gui {

// Adds what can be done with a file, package or symbol to a context menu: the pages that show it, and copying.
void addLinkActions(QMenu& menu, QWidget* from, const Location& location);

} // namespace ldscope::gui
