#include "app/gui/graph/drawing.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"

#include <QFontMetricsF>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace ldscope::gui {
namespace {

constexpr qreal widestText = 230;
constexpr qreal padding = 11;
constexpr qreal nodeHeight = 38;
constexpr qreal smallestLegibleScale = 0.3;
constexpr qreal faded = 0.3;
constexpr std::size_t mostSmoothEdges = 400;

qreal scaleOf(const QPainter& painter)
{
    return painter.worldTransform().m11();
}

// Invalid where the state calls for no colour.
QColor colorOf(Health health, Mark mark)
{
    if (health == Health::Broken)
        return theme().error;
    if (mark == Mark::Added)
        return theme().success;
    if (mark == Mark::Changed)
        return theme().warning;
    return mark == Mark::Removed ? theme().muted : QColor();
}

QColor fillOf(const GraphNode& node)
{
    if (node.health == Health::Broken)
        return theme().errorTint;
    if (node.mark == Mark::Added || node.mark == Mark::Changed)
        return node.mark == Mark::Added ? theme().successTint : theme().warningTint;
    if (node.kind == NodeKind::Module || (node.kind == NodeKind::Package && node.entry))
        return theme().accentTint;
    return node.system || node.kind == NodeKind::Absent ? theme().base : theme().panel;
}

enum class Sign : std::uint8_t { Cross, Question, Plus, Minus, Dot };

void paintBadge(QPainter& painter, QPointF centre, Sign sign, const QColor& color)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(centre, 6.5, 6.5);
    painter.setPen(QPen(theme().base, 1.6, Qt::SolidLine, Qt::RoundCap));
    painter.setBrush(Qt::NoBrush);
    const auto stroke = [&](qreal x, qreal y) { painter.drawLine(centre - QPointF(x, y), centre + QPointF(x, y)); };
    if (sign == Sign::Cross) {
        stroke(2.4, 2.4);
        stroke(2.4, -2.4);
    } else if (sign == Sign::Question) {
        painter.drawArc(QRectF(centre + QPointF(-2, -3.6), QSizeF(4, 4)), -90 * 16, 260 * 16);
        painter.drawPoint(centre + QPointF(0, 3.4));
    } else if (sign == Sign::Dot) {
        painter.drawEllipse(centre, 1.8, 1.8);
    } else {
        stroke(3, 0);
        if (sign == Sign::Plus)
            stroke(0, 3);
    }
}

void paintMarkBadge(QPainter& painter, QPointF centre, Mark mark)
{
    const auto changed = mark == Mark::Removed ? Sign::Minus : Sign::Dot;
    if (mark != Mark::None)
        paintBadge(painter, centre, mark == Mark::Added ? Sign::Plus : changed, colorOf(Health::Good, mark));
}

void paintArrow(QPainter& painter, const QPainterPath& path, const QColor& color, qreal length)
{
    const QPointF tip = path.currentPosition();
    const QPointF along = tip - QPointF(path.elementAt(std::max(0, path.elementCount() - 2)));
    const auto back = along * (length / std::max(0.01, std::hypot(along.x(), along.y())));
    const QPointF side(-back.y() * 0.4, back.x() * 0.4);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawConvexPolygon(QPolygonF{tip, tip - back + side, tip - back - side});
}

// Qt draws an opaque hairline without antialiasing many times as fast as any other line.
void paintRoughEdge(QPainter& painter, const QPainterPath& path)
{
    painter.setOpacity(1);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.strokePath(path, QPen(theme().border, 0));
    if (scaleOf(painter) >= smallestLegibleScale)
        paintArrow(painter, path, theme().border, 8);
    painter.setRenderHint(QPainter::Antialiasing);
}

bool isOnPath(const GraphEdge& edge, const std::vector<std::size_t>& path)
{
    const auto joins = [&](std::size_t from, std::size_t to) { return from == edge.from && to == edge.to; };
    return std::ranges::adjacent_find(path, joins) != path.end();
}

qreal distanceTo(const QPolygonF& line, QPointF point)
{
    qreal nearest = qInf();
    for (qsizetype at = 1; at < line.size(); ++at) {
        const auto step = line[at] - line[at - 1];
        const auto share = QPointF::dotProduct(point - line[at - 1], step) / (QPointF::dotProduct(step, step) + 1e-9);
        nearest = std::min(nearest, QLineF(point, line[at - 1] + step * std::clamp(share, 0.0, 1.0)).length());
    }
    return nearest;
}

std::optional<std::size_t> rectAt(const std::vector<QRectF>& rects, QPointF point)
{
    for (std::size_t index = 0; index < rects.size(); ++index) {
        if (rects[index].contains(point))
            return index;
    }
    return std::nullopt;
}

} // namespace

void paintNodeShape(QPainter& painter, const GraphNode& node, const QRectF& rect)
{
    const auto state = colorOf(node.health, node.mark);
    const auto plain = node.kind == NodeKind::Module ? theme().accent : theme().muted;
    const bool absent = node.kind == NodeKind::Absent || node.mark == Mark::Removed;
    const auto style = node.system && !state.isValid() ? Qt::DotLine : Qt::SolidLine;
    painter.setPen(QPen(state.isValid() ? state : plain, state.isValid() ? 2 : 1, absent ? Qt::DashLine : style));
    painter.setBrush(fillOf(node));
    auto radius = node.kind == NodeKind::Module ? rect.height() * 0.42 : 4.0;
    if (node.kind == NodeKind::Program)
        radius = 0;
    if (node.kind == NodeKind::Package)
        painter.drawRoundedRect(rect.translated(3, 3), radius, radius);
    painter.drawRoundedRect(rect, radius, radius);
    if (node.kind == NodeKind::Program)
        painter.drawRect(rect.adjusted(3, 0, -3, 0));

    if (node.health == Health::Broken)
        paintBadge(painter, rect.topLeft() + QPointF(2, 3), Sign::Cross, theme().error);
    else if (node.health == Health::Unknown)
        paintBadge(painter, rect.topLeft() + QPointF(2, 3), Sign::Question, theme().muted);
    paintMarkBadge(painter, rect.topRight() + QPointF(-2, 3), node.mark);
}

void paintEdgeLine(QPainter& painter, const GraphEdge& edge, const QPainterPath& path, bool strong, qreal badgeAt)
{
    auto color = colorOf(edge.health, edge.mark);
    const bool notable = color.isValid();
    if (!notable)
        color = strong ? theme().accent : theme().muted;
    if (!notable && !strong)
        color.setAlphaF(static_cast<float>(std::clamp(scaleOf(painter), 0.25, 0.7)));
    QPen pen(color, (notable || strong ? 2 : 1) + (notable && strong ? 1 : 0));
    pen.setCosmetic(scaleOf(painter) < 1 || pen.width() == 1);
    if (edge.health == Health::Broken || edge.mark == Mark::Removed)
        pen.setStyle(Qt::DashLine);
    else if (edge.health == Health::Unknown)
        pen.setStyle(Qt::DotLine);
    painter.strokePath(path, pen);
    if (scaleOf(painter) >= smallestLegibleScale)
        paintArrow(painter, path, color, notable || strong ? 10 : 8);
    if (edge.health == Health::Broken)
        paintBadge(painter, path.pointAtPercent(badgeAt), Sign::Cross, color);
    else if (notable)
        paintMarkBadge(painter, path.pointAtPercent(badgeAt), edge.mark);
}

Result<GraphDrawing> GraphDrawing::make(Graph graph, const QFont& font, const Job& job)
{
    GraphDrawing drawing;
    drawing.m_labelFont = font;
    drawing.m_labelFont.setHintingPreference(QFont::PreferNoHinting); // so that text scales with its box
    drawing.m_detailFont = drawing.m_labelFont;
    drawing.m_labelFont.setPixelSize(13);
    drawing.m_detailFont.setPixelSize(11);
    const QFontMetricsF labels(drawing.m_labelFont);
    const QFontMetricsF details(drawing.m_detailFont);
    std::vector<QSizeF> sizes;
    for (const auto& node : graph.nodes) {
        auto& text = drawing.m_texts.emplace_back(labels.elidedText(shown(node.label), Qt::ElideMiddle, widestText),
                                                  details.elidedText(shown(node.detail), Qt::ElideRight, widestText));
        if (node.beyond > 0)
            text.detail += QStringLiteral(" · +%1").arg(node.beyond);
        const auto width = std::max(labels.horizontalAdvance(text.label), details.horizontalAdvance(text.detail));
        sizes.emplace_back(std::ceil(width) + 2 * padding, nodeHeight);
    }
    auto layout = layOut(graph, sizes, job);
    if (!layout)
        return std::unexpected(layout.error());
    drawing.m_layout = *std::move(layout);
    drawing.m_graph = std::move(graph);
    return drawing;
}

std::optional<std::size_t> GraphDrawing::nodeAt(QPointF point) const
{
    return rectAt(m_layout.nodes, point);
}

std::optional<std::size_t> GraphDrawing::boxAt(QPointF point) const
{
    return rectAt(m_layout.boxes, point);
}

std::optional<std::size_t> GraphDrawing::edgeAt(QPointF point, qreal tolerance) const
{
    std::optional<std::size_t> nearest;
    for (std::size_t index = 0; index < m_layout.edges.size(); ++index) {
        const auto& path = m_layout.edges[index];
        if (!path.controlPointRect().adjusted(-tolerance, -tolerance, tolerance, tolerance).contains(point))
            continue;
        for (const auto& line : path.toSubpathPolygons()) {
            if (const auto distance = distanceTo(line, point); distance < tolerance) {
                tolerance = distance;
                nearest = index;
            }
        }
    }
    return nearest;
}

void GraphDrawing::paint(QPainter& painter, const QRectF& area, const Emphasis& emphasis, Medium medium) const
{
    const bool legible = scaleOf(painter) >= smallestLegibleScale;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(m_labelFont);
    for (std::size_t box = 0; box < m_layout.boxes.size(); ++box) {
        const auto& rect = m_layout.boxes[box];
        painter.setPen(theme().border);
        painter.setBrush(theme().window);
        painter.drawRoundedRect(rect, 8, 8);
        painter.setPen(theme().muted);
        const auto title = rect.adjusted(10, 4, -10, 0);
        const auto name = shown(m_graph.boxedGroups[box]);
        if (legible && !rect.isNull())
            painter.drawText(title, painter.fontMetrics().elidedText(name, Qt::ElideRight, qRound(title.width())));
    }
    paintEdges(painter, area, emphasis, medium == Medium::Screen && m_graph.edges.size() > mostSmoothEdges);
    for (std::size_t node = 0; node < m_graph.nodes.size(); ++node) {
        const auto& rect = m_layout.nodes[node];
        if (!area.intersects(rect.adjusted(-8, -8, 8, 8)))
            continue;
        const bool lit = std::ranges::contains(emphasis.path, node);
        painter.setOpacity(emphasis.path.empty() || lit ? 1 : faded);
        if (lit || node == emphasis.node) {
            const auto ring = std::max(4.0, 2 / scaleOf(painter));
            const auto radius = m_graph.nodes[node].kind == NodeKind::Module ? nodeHeight / 2 : 7;
            painter.setPen(QPen(theme().accent, ring / 2));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(rect.adjusted(-ring, -ring, ring, ring), radius, radius);
        }
        paintNodeShape(painter, m_graph.nodes[node], rect);
        if (legible)
            paintText(painter, node);
    }
    painter.setOpacity(1);
    if (legible)
        paintEdgeLabels(painter, emphasis);
    painter.restore();
}

void GraphDrawing::paintEdges(QPainter& painter, const QRectF& area, const Emphasis& emphasis, bool rough) const
{
    for (const bool onTop : {false, true}) {
        for (std::size_t index = 0; index < m_graph.edges.size(); ++index) {
            const auto& edge = m_graph.edges[index];
            const bool touches = !emphasis.edge && (edge.from == emphasis.node || edge.to == emphasis.node);
            const bool strong =
                index == emphasis.edge || (emphasis.path.empty() ? touches : isOnPath(edge, emphasis.path));
            const auto& path = m_layout.edges[index];
            if (onTop != (strong || edge.health == Health::Broken)
                || !area.intersects(path.controlPointRect().adjusted(-8, -8, 8, 8)))
                continue;
            if (rough && !onTop && edge.health == Health::Good && edge.mark == Mark::None) {
                paintRoughEdge(painter, path);
                continue;
            }
            painter.setOpacity(emphasis.path.empty() || strong ? 1 : faded);
            paintEdgeLine(painter, edge, path, strong, m_layout.labels[index]);
        }
    }
}

void GraphDrawing::paintEdgeLabels(QPainter& painter, const Emphasis& emphasis) const
{
    painter.setFont(m_detailFont);
    for (std::size_t index = 0; index < m_graph.edges.size(); ++index) {
        const auto& edge = m_graph.edges[index];
        const bool broken = edge.health == Health::Broken;
        if (edge.label.empty() || (!broken && index != emphasis.edge))
            continue;
        const auto text = shown(edge.label);
        QRectF rect(0, 0, QFontMetricsF(m_detailFont).horizontalAdvance(text) + 6, 15);
        rect.moveCenter(m_layout.edges[index].pointAtPercent(m_layout.labels[index]) - QPointF(0, broken ? 15 : 11));
        painter.fillRect(rect, theme().base);
        painter.setPen(broken ? theme().error : theme().accent);
        painter.drawText(rect, Qt::AlignCenter, text);
    }
}

void GraphDrawing::paintText(QPainter& painter, std::size_t node) const
{
    const auto rect = m_layout.nodes[node].adjusted(0, 3, 0, -3);
    const auto& text = m_texts[node];
    painter.setFont(m_labelFont);
    painter.setPen(theme().text);
    painter.drawText(rect, Qt::AlignHCenter | (text.detail.isEmpty() ? Qt::AlignVCenter : Qt::AlignTop), text.label);
    painter.setFont(m_detailFont);
    painter.setPen(theme().muted);
    painter.drawText(rect, Qt::AlignHCenter | Qt::AlignBottom, text.detail);
}

} // namespace ldscope::gui
