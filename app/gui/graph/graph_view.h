#pragma once

#include "app/gui/base/task.h"
#include "app/gui/graph/drawing.h"

#include <QWidget>

namespace ldscope::gui {

class GraphLegend;
class Minimap;

// Shows any Graph, with its marks, a legend and a minimap. It knows nothing of an Analysis.
// Drag pans and the wheel zooms; the arrow keys move between nodes, Enter activates, + - and 0 zoom and fit.
class GraphView : public QWidget {
    Q_OBJECT
public:
    explicit GraphView(QWidget* parent = nullptr);

    // Lays it out in the background; the old one stays until laidOut(). If all of it would be too small to read,
    // the view opens around the node whose key is `anchor`.
    void setGraph(Graph graph, std::string anchor = {});
    void setGraph(std::function<Graph()> make, std::string anchor = {}); // `make` runs in the background too
    void clear();
    const Graph& graph() const { return m_drawing.graph(); }
    const GraphDrawing& drawing() const { return m_drawing; }

    const Emphasis& emphasis() const { return m_emphasis; }
    void setEmphasis(Emphasis emphasis); // and scrolls to the selected node; emits nothing
    void fit();
    void zoomBy(qreal factor);
    qreal zoom() const { return m_zoom; }
    QPointF toView(QPointF point) const { return transform().map(point); }
    void setLegendShown(bool shown);
    void setMinimapShown(bool shown); // it shows only while part of the graph is out of view
    void exportAs();                  // asks for a file

signals:
    void laidOut();
    void selectionChanged(); // by the user
    void nodeActivated(std::size_t node);
    void boxActivated(std::size_t box);
    void menuRequested(QPoint globalPosition); // about the selection

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    // Until the user moves the view, it follows the size of the widget.
    enum class Framing : std::uint8_t { Readable, Whole, Free };

    void adopt(GraphDrawing drawing);
    QRectF canvas() const;
    QRectF visibleArea() const;
    QTransform transform() const;
    qreal fittingZoom() const;
    void frame();
    void moveTo(QPointF centre, qreal zoom);
    void zoomAt(QPointF position, qreal factor);
    Emphasis pick(QPointF position) const;
    void choose(Emphasis emphasis);
    void step(QPointF direction);
    QString tipAt(QPointF position) const;

    GraphDrawing m_drawing;
    Emphasis m_emphasis;
    std::string m_anchor;
    QString m_error;
    QPointF m_centre;
    qreal m_zoom = 1;
    Framing m_framing = Framing::Readable;
    QPointF m_grabbed;
    bool m_dragging = false;
    bool m_minimapShown = true;
    GraphLegend* m_legend;
    Minimap* m_minimap;
    Task m_task;
};

} // namespace ldscope::gui
