#include "app/gui/graph/graph_view.h"

#include "app/gui/base/theme.h"
#include "app/gui/graph/graph_export.h"
#include "app/gui/graph/legend.h"
#include "app/gui/graph/minimap.h"
#include "app/gui/widgets/rich_text.h"

#include <QApplication>
#include <QFileDialog>
#include <QMessageBox>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <QVBoxLayout>

#include <cmath>

namespace ldscope::gui {
namespace {

constexpr qreal readableZoom = 0.7;
constexpr qreal largestFit = 1.3;
constexpr qreal largestZoom = 4;
constexpr qreal zoomStep = 1.25;

// The centre nearest to `wanted` that wastes none of a view `span` wide on what lies outside low..high.
qreal centreWithin(qreal wanted, qreal span, qreal low, qreal high)
{
    return high - low <= span ? (low + high) / 2 : std::clamp(wanted, low + span / 2, high - span / 2);
}

} // namespace

GraphView::GraphView(QWidget* parent)
    : QWidget(parent)
    , m_legend(new GraphLegend(this))
    , m_minimap(new Minimap(m_drawing, this))
{
    setObjectName("graph");
    setAccessibleName("Dependency graph");
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 160);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addStretch();
    column->addWidget(m_legend);
    m_minimap->hide();
    connect(m_minimap, &Minimap::centreChosen, this, [this](QPointF point) {
        m_framing = Framing::Free;
        moveTo(point, m_zoom);
    });
    connect(&m_task, &Task::runningChanged, this, qOverload<>(&QWidget::update));
}

void GraphView::setGraph(Graph graph, std::string anchor)
{
    setGraph([graph = std::move(graph)] { return graph; }, std::move(anchor));
}

void GraphView::setGraph(std::function<Graph()> make, std::string anchor)
{
    m_task.run(
        [make = std::move(make), face = font()](const Job& job) { return GraphDrawing::make(make(), face, job); },
        [this, anchor = std::move(anchor)](Result<GraphDrawing> drawing) {
            m_error = drawing ? QString() : shown(drawing.error().message);
            m_anchor = anchor;
            adopt(std::move(drawing).value_or(GraphDrawing()));
            emit laidOut();
        });
}

void GraphView::clear()
{
    m_task.cancel();
    adopt({});
}

void GraphView::adopt(GraphDrawing drawing)
{
    m_drawing = std::move(drawing);
    m_emphasis = {};
    m_legend->describe(graph());
    m_minimap->drawingChanged();
    m_framing = Framing::Readable;
    frame();
}

void GraphView::setEmphasis(Emphasis emphasis)
{
    m_emphasis = std::move(emphasis);
    setAccessibleDescription(m_emphasis.node ? shown(graph().nodes.at(*m_emphasis.node).label) : QString());
    if (m_emphasis.node && !visibleArea().contains(m_drawing.layout().nodes[*m_emphasis.node])) {
        m_anchor = graph().nodes[*m_emphasis.node].key;
        if (m_framing == Framing::Free)
            moveTo(m_drawing.layout().nodes[*m_emphasis.node].center(), m_zoom);
        else
            frame();
    }
    update();
}

void GraphView::fit()
{
    m_framing = Framing::Whole;
    frame();
}

void GraphView::zoomBy(qreal factor)
{
    zoomAt(canvas().center(), factor);
}

void GraphView::setLegendShown(bool shown)
{
    m_legend->setVisible(shown);
    frame();
}

void GraphView::setMinimapShown(bool shown)
{
    m_minimapShown = shown;
    frame();
}

void GraphView::exportAs()
{
    QFileDialog dialog(this, "Export the graph", {}, "SVG image (*.svg);;PNG image (*.png);;Graphviz source (*.dot)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("svg");
    dialog.selectFile("graph");
    connect(&dialog, &QFileDialog::filterSelected, &dialog,
            [&](const QString& filter) { dialog.setDefaultSuffix(filter.chopped(1).section('.', -1)); });
    if (dialog.exec() != QDialog::Accepted)
        return;
    const auto path = dialog.selectedFiles().value(0);
    if (const auto written = exportDrawing(m_drawing, {.path = m_emphasis.path}, path))
        showStatus(this, "Exported " + path);
    else
        QMessageBox::warning(this, "Cannot export", tooltip(shown(written.error().message)));
}

QRectF GraphView::canvas() const
{
    return {0, 0, qreal(width()),
            qreal(std::max(1, height() - (m_legend->isHidden() ? 0 : m_legend->maximumHeight())))};
}

QRectF GraphView::visibleArea() const
{
    return transform().inverted().mapRect(canvas());
}

QTransform GraphView::transform() const
{
    const auto middle = canvas().center();
    return QTransform::fromTranslate(middle.x(), middle.y())
        .scale(m_zoom, m_zoom)
        .translate(-m_centre.x(), -m_centre.y());
}

qreal GraphView::fittingZoom() const
{
    const auto bounds = m_drawing.bounds();
    return std::min({canvas().width() / bounds.width(), canvas().height() / bounds.height(), largestFit});
}

void GraphView::frame()
{
    if (m_framing == Framing::Free) {
        moveTo(m_centre, m_zoom);
        return;
    }
    const auto anchor = graph().find(m_anchor);
    // With nothing to point at, a small part of a large graph says less than its outline.
    const bool enlarge = m_framing == Framing::Readable && (anchor || fittingZoom() > readableZoom / 2);
    const auto zoom = enlarge ? std::max(fittingZoom(), readableZoom) : fittingZoom();
    const auto bounds = m_drawing.bounds();
    const auto wanted = anchor ? m_drawing.layout().nodes[*anchor].center() : bounds.center();
    moveTo({centreWithin(wanted.x(), canvas().width() / zoom, bounds.left(), bounds.right()),
            centreWithin(wanted.y(), canvas().height() / zoom, bounds.top(), bounds.bottom())},
           zoom);
}

void GraphView::moveTo(QPointF centre, qreal zoom)
{
    const auto bounds = m_drawing.bounds();
    m_centre = {std::clamp(centre.x(), bounds.left(), bounds.right()),
                std::clamp(centre.y(), bounds.top(), bounds.bottom())};
    m_zoom = zoom;
    m_minimap->setVisibleArea(visibleArea());
    m_minimap->move(canvas().bottomRight().toPoint() - m_minimap->rect().bottomRight() - QPoint(10, 10));
    m_minimap->setVisible(m_minimapShown && !graph().nodes.empty()
                          && !visibleArea().contains(m_drawing.layout().bounds));
    update();
}

void GraphView::zoomAt(QPointF position, qreal factor)
{
    const auto zoom = std::clamp(m_zoom * factor, fittingZoom() / 2, largestZoom);
    m_framing = Framing::Free;
    moveTo(transform().inverted().map(position) - (position - canvas().center()) / zoom, zoom);
}

Emphasis GraphView::pick(QPointF position) const
{
    const auto point = transform().inverted().map(position);
    if (const auto node = m_drawing.nodeAt(point))
        return {.node = node};
    return {.edge = m_drawing.edgeAt(point, 7 / m_zoom)};
}

void GraphView::choose(Emphasis emphasis)
{
    setEmphasis(std::move(emphasis));
    emit selectionChanged();
}

// Left and right prefer a node that an edge leads to; otherwise the nearest in that direction wins.
void GraphView::step(QPointF direction)
{
    const auto& rects = m_drawing.layout().nodes;
    const auto origin = m_emphasis.node ? rects[*m_emphasis.node].center() : m_centre;
    std::vector<bool> joined(rects.size());
    for (const auto& edge : graph().edges) {
        if (edge.from == m_emphasis.node || edge.to == m_emphasis.node)
            joined[edge.from] = joined[edge.to] = direction.y() == 0;
    }
    std::optional<std::size_t> best;
    std::pair<bool, qreal> lowest{true, qInf()};
    for (std::size_t node = 0; node < rects.size(); ++node) {
        const auto offset = rects[node].center() - origin;
        const auto ahead = QPointF::dotProduct(offset, direction);
        const std::pair cost{!joined[node], std::abs(ahead) + 3 * (offset - direction * ahead).manhattanLength()};
        if ((ahead > 1 || !m_emphasis.node) && cost < lowest) {
            lowest = cost;
            best = node;
        }
    }
    if (best)
        choose({.node = best});
}

QString GraphView::tipAt(QPointF position) const
{
    const auto picked = pick(position);
    Strings parts;
    if (picked.node) {
        const auto& node = graph().nodes[*picked.node];
        parts = {node.key, node.detail, std::string(nameOf(node.mark)), node.note};
    } else if (picked.edge) {
        const auto& edge = graph().edges[*picked.edge];
        parts = {graph().nodes[edge.from].label + " → " + graph().nodes[edge.to].label, edge.label,
                 std::string(nameOf(edge.mark))};
    }
    std::erase(parts, "");
    return parts.empty() ? QString() : tooltip(shownLines(join(parts, "\n")));
}

bool GraphView::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), tipAt(help->pos()), this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture)
            zoomAt(gesture->position(), 1 + gesture->value());
        return true;
    }
    if (event->type() == QEvent::LayoutRequest) // the legend has wrapped
        frame();
    return QWidget::event(event);
}

void GraphView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    painter.setTransform(transform());
    m_drawing.paint(painter, visibleArea(), m_emphasis, Medium::Screen);
    painter.resetTransform();
    painter.setPen(theme().muted);
    if (m_task.isRunning()) {
        auto veil = theme().base;
        veil.setAlpha(170);
        painter.fillRect(rect(), veil);
        painter.drawText(canvas(), Qt::AlignCenter, "Laying out…");
    } else if (graph().nodes.empty()) {
        painter.drawText(canvas(), Qt::AlignCenter, m_error.isEmpty() ? "Nothing to draw" : m_error);
    }
}

void GraphView::resizeEvent(QResizeEvent* /*event*/)
{
    frame();
}

void GraphView::wheelEvent(QWheelEvent* event)
{
    // Two fingers on a touchpad pan, as they do everywhere else; a wheel has no phases.
    if (event->phase() != Qt::NoScrollPhase && !event->modifiers().testFlag(Qt::ControlModifier)) {
        m_framing = Framing::Free;
        moveTo(m_centre - QPointF(event->pixelDelta()) / m_zoom, m_zoom);
    } else {
        zoomAt(event->position(), std::pow(zoomStep, event->angleDelta().y() / 120.0));
    }
}

void GraphView::mousePressEvent(QMouseEvent* event)
{
    m_grabbed = event->position();
    m_dragging = false;
}

void GraphView::mouseMoveEvent(QMouseEvent* event)
{
    const auto moved = event->position() - m_grabbed;
    if (event->buttons() == Qt::NoButton
        || (!m_dragging && moved.manhattanLength() < QApplication::startDragDistance()))
        return;
    m_dragging = true;
    m_grabbed = event->position();
    m_framing = Framing::Free;
    setCursor(Qt::ClosedHandCursor);
    moveTo(m_centre - moved / m_zoom, m_zoom);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event)
{
    unsetCursor();
    if (!m_dragging && event->button() == Qt::LeftButton && canvas().contains(event->position()))
        choose(pick(event->position()));
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event)
{
    m_dragging = true; // so that the release selects nothing
    m_grabbed = event->position();
    const auto point = transform().inverted().map(event->position());
    if (const auto node = m_drawing.nodeAt(point))
        emit nodeActivated(*node);
    else if (const auto box = m_drawing.boxAt(point))
        emit boxActivated(*box);
}

void GraphView::contextMenuEvent(QContextMenuEvent* event)
{
    if (event->reason() == QContextMenuEvent::Mouse)
        choose(pick(event->pos()));
    emit menuRequested(event->globalPos());
}

void GraphView::keyPressEvent(QKeyEvent* event)
{
    const auto key = event->key();
    const QPointF direction((key == Qt::Key_Right) - (key == Qt::Key_Left),
                            (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (!direction.isNull() && event->modifiers().testFlag(Qt::ShiftModifier)) {
        m_framing = Framing::Free;
        moveTo(m_centre + direction * 80 / m_zoom, m_zoom);
    } else if (!direction.isNull()) {
        step(direction);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomBy(key == Qt::Key_Minus ? 1 / zoomStep : zoomStep);
    } else if (key == Qt::Key_0) {
        fit();
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && m_emphasis.node) {
        emit nodeActivated(*m_emphasis.node);
    } else if (key == Qt::Key_Escape) {
        choose({});
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace ldscope::gui
