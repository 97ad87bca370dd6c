#pragma once

#include "core/graph/graph.h"

namespace ldscope {

struct Analysis;

// In Graphviz's language. Names from inspected files stay plain text.
std::string toDot(const Graph& graph);
// `root` and all that it needs; the whole target for BinaryId::None.
std::string toDot(const Analysis& analysis, BinaryId root);

} // namespace ldscope
