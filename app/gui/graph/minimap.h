#pragma once

#include <QPixmap>
#include <QWidget>

namespace ldscope::gui {

class GraphDrawing;

// The whole drawing in small, with a frame around the part in view. Clicking or dragging moves that part.
class Minimap : public QWidget {
    Q_OBJECT
public:
    Minimap(const GraphDrawing& drawing, QWidget* parent);

    void drawingChanged();
    void setVisibleArea(const QRectF& area);

signals:
    void centreChosen(QPointF point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* /*event*/) override {} // or the view below would take it for a click

private:
    const GraphDrawing& m_drawing;
    QTransform m_toMap;
    QRectF m_area;
    QPixmap m_picture;
    bool m_pictureIsDark = false;
};

} // namespace ldscope::gui
