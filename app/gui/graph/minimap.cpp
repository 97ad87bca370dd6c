#include "app/gui/graph/minimap.h"

#include "app/gui/base/theme.h"
#include "app/gui/graph/drawing.h"

#include <QMouseEvent>
#include <QPainter>

namespace ldscope::gui {

Minimap::Minimap(const GraphDrawing& drawing, QWidget* parent)
    : QWidget(parent)
    , m_drawing(drawing)
{
    setObjectName("minimap");
    setAccessibleName("Minimap");
    setCursor(Qt::PointingHandCursor);
}

void Minimap::drawingChanged()
{
    const auto bounds = m_drawing.bounds();
    const auto fitted = bounds.size().scaled(170, 130, Qt::KeepAspectRatio);
    resize(fitted.toSize().expandedTo({48, 36}));
    const auto scale = fitted.width() / bounds.width();
    m_toMap = QTransform::fromTranslate(width() / 2.0, height() / 2.0)
                  .scale(scale, scale)
                  .translate(-bounds.center().x(), -bounds.center().y());
    m_picture = {};
    update();
}

void Minimap::setVisibleArea(const QRectF& area)
{
    m_area = area;
    update();
}

void Minimap::paintEvent(QPaintEvent* /*event*/)
{
    if (m_picture.isNull() || m_pictureIsDark != theme().dark) {
        m_pictureIsDark = theme().dark;
        m_picture = QPixmap(size() * devicePixelRatio());
        m_picture.setDevicePixelRatio(devicePixelRatio());
        m_picture.fill(theme().window);
        QPainter small(&m_picture);
        small.setRenderHint(QPainter::Antialiasing);
        for (std::size_t node = 0; node < m_drawing.graph().nodes.size(); ++node) {
            const bool broken = m_drawing.graph().nodes[node].health == Health::Broken;
            const auto grow = broken ? 1.5 : 0.1;
            small.fillRect(m_toMap.mapRect(m_drawing.layout().nodes[node]).adjusted(-grow, -grow, grow, grow),
                           broken ? theme().error : theme().muted);
        }
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_picture);
    const auto inside = rect().adjusted(0, 0, -1, -1);
    painter.setPen(theme().border);
    painter.drawRect(inside);
    auto wash = theme().accent;
    wash.setAlpha(36);
    painter.setPen(theme().accent);
    painter.setBrush(wash);
    painter.drawRect(m_toMap.mapRect(m_area).toAlignedRect() & inside);
}

void Minimap::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons().testFlag(Qt::LeftButton))
        emit centreChosen(m_toMap.inverted().map(event->position()));
}

} // namespace ldscope::gui
