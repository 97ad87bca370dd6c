#pragma once

#include "core/base/job.h"
#include "core/base/result.h"
#include "core/graph/graph.h"

#include <QPainterPath>

namespace ldscope::gui {

// Where the parts of a Graph go, by the same indices, in logical pixels.
struct GraphLayout {
    std::vector<QRectF> nodes;
    std::vector<QPainterPath> edges; // each ends where its arrow points
    std::vector<qreal> labels;       // how far along each edge its label has room, from 0 to 1
    std::vector<QRectF> boxes;       // null for a group with no node
    QRectF bounds;
};

// Left to right, by Graphviz's dot. For any thread; calls take turns, since Graphviz keeps global state.
Result<GraphLayout> layOut(const Graph& graph, const std::vector<QSizeF>& sizes, const Job& job = {});

} // namespace ldscope::gui
