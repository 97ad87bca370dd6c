#pragma once

#include "app/gui/base/location.h"

#include <functional>

class QAbstractItemView;
class QMenu;
class QModelIndex;

namespace ldscope::gui {

// Adds what can be done with a file, package or symbol to a context menu: the pages that show it, and copying.
void addLinkActions(QMenu& menu, QWidget* from, const Location& location);
// Gives `view` a context menu for its current item, by mouse and by the Menu key. An empty menu is not shown.
void setItemMenu(QAbstractItemView* view, std::function<void(QMenu&, const QModelIndex&)> fill);

} // namespace ldscope::gui
