#pragma once

#include "app/gui/graph/layout.h"

#include <QFont>

class QPainter;

namespace ldscope::gui {

// The parts of a drawing that stand out.
struct Emphasis {
    std::optional<std::size_t> node; // selected; its edges stand out with it
    std::optional<std::size_t> edge; // selected
    std::vector<std::size_t> path;   // nodes that are lit, with the edges between them, while the rest fades
};

enum class Medium : std::uint8_t { Screen, File }; // on the screen, speed comes first

// A graph with its layout, ready to paint on the screen, an image or an SVG file.
class GraphDrawing {
public:
    GraphDrawing() = default;
    // Slow: for a worker thread.
    static Result<GraphDrawing> make(Graph graph, const QFont& font, const Job& job = {});

    const Graph& graph() const { return m_graph; }
    const GraphLayout& layout() const { return m_layout; }
    QRectF bounds() const { return m_layout.bounds.adjusted(-16, -16, 16, 16); }

    std::optional<std::size_t> nodeAt(QPointF point) const;
    std::optional<std::size_t> edgeAt(QPointF point, qreal tolerance) const;
    std::optional<std::size_t> boxAt(QPointF point) const;

    // Paints what lies in `area`, and leaves out detail that is too small to see at the painter's scale.
    void paint(QPainter& painter, const QRectF& area, const Emphasis& emphasis, Medium medium) const;

private:
    struct Text {
        QString label;
        QString detail;
    };
    void paintEdges(QPainter& painter, const QRectF& area, const Emphasis& emphasis, bool rough) const;
    void paintEdgeLabels(QPainter& painter, const Emphasis& emphasis) const;
    void paintText(QPainter& painter, std::size_t node) const;

    Graph m_graph;
    GraphLayout m_layout;
    std::vector<Text> m_texts;
    QFont m_labelFont;
    QFont m_detailFont;
};

// The shapes of the drawing, which the legend shows too. Each state has a form as well as a colour.
void paintNodeShape(QPainter& painter, const GraphNode& node, const QRectF& rect);
void paintEdgeLine(QPainter& painter, const GraphEdge& edge, const QPainterPath& path, bool strong = false,
                   qreal badgeAt = 0.5);

} // namespace ldscope::gui
