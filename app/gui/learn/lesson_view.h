#pragma once

#include "app/gui/widgets/rich_view.h"

namespace ldscope::gui {

// Text for reading at length: its lines stay short however wide the window is. A click anywhere in a choice's box
// counts.
class LessonView : public RichView {
public:
    LessonView();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
};

} // namespace ldscope::gui
