#include "app/gui/frame/style.h"

#include "app/gui/frame/theme.h"

#include <QAbstractItemView>
#include <QPainter>
#include <QProxyStyle>

namespace ldscope::gui {
namespace {

// Flat, like the text boxes beside it. Fusion draws combo boxes and tool buttons with this too.
void drawButton(const QStyleOption& option, QPainter& painter)
{
    const bool enabled = option.state & QStyle::State_Enabled;
    const bool hovered = enabled && (option.state & QStyle::State_MouseOver);
    const bool down = option.state & (QStyle::State_Sunken | QStyle::State_On);
    const bool focused = option.state & QStyle::State_HasFocus;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(focused       ? theme().accent
                       : hovered ? theme().muted
                                 : option.palette.color(QPalette::Mid).darker(theme().dark ? 80 : 112));
    painter.setBrush(down ? theme().selection : option.palette.color(QPalette::Button));
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    painter.restore();
}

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
        if (type == CT_PushButton || type == CT_ComboBox)
            result = (result + QSize(10, 0)).expandedTo({0, option->fontMetrics.height() + 12});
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
        if (element == PE_PanelButtonCommand) {
            drawButton(*option, *painter);
        } else if (element != PE_FrameFocusRect || (widget && !qobject_cast<const QAbstractItemView*>(widget))) {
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
