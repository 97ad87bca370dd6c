#include "app/gui/frame/page.h"

#include <QLineEdit>

namespace ldscope::gui {

Page::Page(Workspace& workspace)
    : m_workspace(workspace)
{
}

void Page::find()
{
    for (QLineEdit* const edit : findChildren<QLineEdit*>()) {
        if (edit->isVisible()) {
            edit->setFocus(Qt::ShortcutFocusReason);
            edit->selectAll();
            return;
        }
    }
}

} // namespace ldscope::gui
