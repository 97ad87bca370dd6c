#include "app/gui/learn/lesson_view.h"

#include "app/gui/base/theme.h"

#include <QMouseEvent>

#include <algorithm>

namespace ldscope::gui {

LessonView::LessonView()
{
    setObjectName("lesson");
    setAccessibleName("Lesson");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto larger = headingFont(1.1);
    larger.setWeight(QFont::Normal);
    setFont(larger);
}

void LessonView::resizeEvent(QResizeEvent* event)
{
    constexpr int lettersPerLine = 120;
    const int spare = std::max(0, width() - lettersPerLine * fontMetrics().averageCharWidth()) / 2;
    if (spare != viewportMargins().left())
        setViewportMargins(spare, 0, spare, 0);
    RichView::resizeEvent(event);
}

void LessonView::mouseReleaseEvent(QMouseEvent* event)
{
    constexpr int boxPadding = 8;
    const auto nearest = cursorForPosition(event->pos());
    const QUrl link(nearest.charFormat().anchorHref());
    const auto line = cursorRect(nearest);
    const bool inBox = std::abs(event->pos().y() - line.center().y()) <= line.height() / 2 + boxPadding;
    const bool besideText = event->button() == Qt::LeftButton && anchorAt(event->pos()).isEmpty();
    RichView::mouseReleaseEvent(event);
    if (link.scheme() == "choice" && inBox && besideText && !textCursor().hasSelection())
        emit anchorClicked(link);
}

} // namespace ldscope::gui
