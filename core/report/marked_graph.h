#pragma once

#include "core/compare/comparison.h"
#include "core/graph/graph.h"

namespace ldscope {

// The broken side's files, and those that only the good side has, with each change marked.
Graph markedGraph(const Comparison& comparison);

// The part of that worth drawing: what changed or fails and its neighbours, by package if the files are too many.
Graph changedPart(const Graph& marked);

} // namespace ldscope
