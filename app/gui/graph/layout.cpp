#include "app/gui/graph/layout.h"

#include <graphviz/gvc.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <ranges>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace ldscope::gui {
namespace {

constexpr double pointsPerInch = 72;
// Past this, routing splines around the nodes takes seconds, and the edges are too dense to gain from it.
constexpr std::size_t mostRoutedEdges = 300;

// The layout engine is linked in. Graphviz then needs no list of plugins, and looks for none on disk.
GVC_t* context()
{
    static std::array<lt_symlist_t, 2> builtins{
        {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {nullptr, nullptr}}};
    static const std::unique_ptr<GVC_t, decltype(&gvFreeContext)> shared(gvContextPlugins(builtins.data(), 0),
                                                                         gvFreeContext);
    return shared.get();
}

// Older releases of Graphviz take these strings as char*.
void set(void* object, std::string name, std::string value)
{
    std::string fallback;
    agsafeset(object, name.data(), value.data(), fallback.data());
}

std::string inches(double points)
{
    return QByteArray::number(points / pointsPerInch, 'f', 3).toStdString();
}

// Graphviz's y axis points up.
QPointF flipped(pointf point)
{
    return {point.x, -point.y};
}

QRectF flipped(const boxf& box)
{
    return QRectF(flipped(box.LL), flipped(box.UR)).normalized();
}

QPainterPath routedPath(const bezier& curve)
{
    QPainterPath path(flipped(curve.list[0]));
    for (std::size_t at = 1; at + 2 < static_cast<std::size_t>(curve.size); at += 3)
        path.cubicTo(flipped(curve.list[at]), flipped(curve.list[at + 1]), flipped(curve.list[at + 2]));
    if (curve.eflag != 0)
        path.lineTo(flipped(curve.ep));
    return path;
}

QPainterPath directPath(const QRectF& from, const QRectF& to)
{
    const QPointF start(from.right(), from.center().y());
    const QPointF end(to.left(), to.center().y());
    const QPointF pull(std::max(40.0, (end.x() - start.x()) / 2), 0);
    QPainterPath path(start);
    path.cubicTo(start + pull, end - pull, end);
    return path;
}

// Left to right, a label's column is what Graphviz keeps free.
qreal nearestShare(const QPainterPath& path, QPointF label)
{
    constexpr int steps = 40;
    const auto distance = [&](int step) { return std::abs(path.pointAtPercent(qreal(step) / steps).x() - label.x()); };
    return qreal(std::ranges::min(std::views::iota(1, steps), {}, distance)) / steps;
}

// Graphviz gets sizes and numbers alone. No name from an inspected file reaches it.
class DotGraph {
public:
    DotGraph(const Graph& graph, const std::vector<QSizeF>& sizes)
        : m_graph(graph)
        , m_root(agopen(std::string("g").data(), Agdirected, nullptr))
    {
        const bool large = graph.edges.size() > mostRoutedEdges;
        set(m_root, "rankdir", "LR");
        set(m_root, "nodesep", inches(9));
        set(m_root, "ranksep", inches(large ? 140 : 44));
        if (large) {
            set(m_root, "splines", "none");
            set(m_root, "nslimit", "0.5");
            set(m_root, "mclimit", "0.2");
        }
        for (const auto& size : sizes) {
            auto* node = m_nodes.emplace_back(agnode(m_root, std::to_string(m_nodes.size()).data(), 1));
            set(node, "shape", "box");
            set(node, "label", "");
            set(node, "fixedsize", "true");
            set(node, "width", inches(size.width()));
            set(node, "height", inches(size.height()));
        }
        for (const auto& group : graph.boxedGroups)
            addBox(group);
        for (const auto& edge : graph.edges) {
            auto* added = m_edges.emplace_back(agedge(m_root, m_nodes[edge.from], m_nodes[edge.to], nullptr, 1));
            if (edge.health == Health::Broken && !large) {
                set(added, "weight", "8");
                set(added, "label", std::string(edge.label.size() + 1, 'n')); // as wide as the real one
                set(added, "fontsize", "14");
            }
        }
    }
    ~DotGraph()
    {
        gvFreeLayout(context(), m_root);
        agclose(m_root);
    }
    Q_DISABLE_COPY_MOVE(DotGraph)

    Result<GraphLayout> arrange(const std::vector<QSizeF>& sizes)
    {
        if (gvLayout(context(), m_root, "dot") != 0)
            return fail(Error::Kind::Invalid, "Graphviz could not lay this graph out");
        GraphLayout layout;
        for (std::size_t index = 0; index < m_nodes.size(); ++index) {
            auto& rect = layout.nodes.emplace_back(QPointF(), sizes[index]);
            rect.moveCenter(flipped(ND_coord(m_nodes[index])));
            layout.bounds |= rect;
        }
        for (auto* box : m_boxes)
            layout.bounds |= layout.boxes.emplace_back(box ? flipped(GD_bb(box)) : QRectF());
        for (std::size_t index = 0; index < m_edges.size(); ++index) {
            const auto* spline = ED_spl(m_edges[index]);
            const auto& edge = m_graph.edges[index];
            layout.edges.push_back(spline && spline->size > 0
                                       ? routedPath(spline->list[0])
                                       : directPath(layout.nodes[edge.from], layout.nodes[edge.to]));
            const auto* label = ED_label(m_edges[index]);
            layout.labels.push_back(label ? nearestShare(layout.edges.back(), flipped(label->pos)) : 0.5);
            layout.bounds |= layout.edges.back().boundingRect();
        }
        return layout;
    }

private:
    void addBox(const std::string& group)
    {
        auto& box = m_boxes.emplace_back(nullptr);
        for (std::size_t index = 0; index < m_nodes.size(); ++index) {
            if (m_graph.nodes[index].group != group)
                continue;
            if (!box) {
                box = agsubg(m_root, ("cluster" + std::to_string(m_boxes.size())).data(), 1);
                set(box, "margin", "24"); // room for its title
            }
            agsubnode(box, m_nodes[index], 1);
        }
    }

    const Graph& m_graph;
    Agraph_t* m_root;
    std::vector<Agnode_t*> m_nodes;
    std::vector<Agedge_t*> m_edges;
    std::vector<Agraph_t*> m_boxes;
};

} // namespace

Result<GraphLayout> layOut(const Graph& graph, const std::vector<QSizeF>& sizes, const Job& job)
{
    static std::mutex graphviz;
    const std::scoped_lock lock(graphviz);
    if (job.stopped())
        return cancelled();
    if (graph.nodes.empty())
        return GraphLayout{};
    context(); // Graphviz wants its context before any graph
    return DotGraph(graph, sizes).arrange(sizes);
}

} // namespace ldscope::gui
