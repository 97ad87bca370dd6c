#include "app/gui/frame/style.h"

#include "app/gui/frame/theme.h"

#include <QAbstractItemView>
#include <QPainter>
#include <QProxyStyle>

namespace ldscope::gui {
namespace {

class ExplorerStyle final : public QProxyStyle {
public:
    ExplorerStyle()
        : QProxyStyle(QStringLiteral("Fusion"))
    {
    }

    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override
    {
        if (metric == PM_ListViewIconSize)
            return QProxyStyle::pixelMetric(PM_SmallIconSize, option, widget);
        return QProxyStyle::pixelMetric(metric, option, widget);
    }

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override
    {
        QSize result = QProxyStyle::sizeFromContents(type, option, size, widget);
        if (type == CT_ItemViewItem)
            result.setHeight(std::max(result.height(), option->fontMetrics.height() + rowPadding));
        return result;
    }

    QRect subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const override
    {
        const QRect area = QProxyStyle::subElementRect(element, option, widget);
        // A cell's text lines up with its column's title.
        if (element == SE_ItemViewItemText)
            return area.adjusted(3, 0, 0, 0);
        return element == SE_ItemViewItemDecoration ? area.translated(3, 0) : area;
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        // A tree that marks a whole row names no widget.
        if (element != PE_FrameFocusRect || (widget && !qobject_cast<const QAbstractItemView*>(widget))) {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
        } else if (option->state & State_KeyboardFocusChange) {
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(theme().accent);
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
            painter->restore();
        }
    }
};

} // namespace

QStyle* makeStyle()
{
    return new ExplorerStyle;
}

} // namespace ldscope::gui
