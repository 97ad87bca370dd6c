#pragma once

#include "app/gui/graph/dependency_tree.h"
#include "app/gui/widgets/link_table.h"

namespace ldscope::gui {

// One plain line on what is drawn and what is hidden.
QString describeScope(const FileGraph& files, const Graph& drawn, const GraphScope& scope);

// HTML on the selected node and edge, or on how to use the graph when there is neither.
// `why` is shown above them, if there is one.
QString describeSelection(const FileGraph& files, const GraphSelection& selection, const std::string& why);

std::vector<Column> crossingColumns();
// The symbols that cross `links`, those that find no definition first.
TableRows crossingRows(const FileGraphPtr& files, const std::vector<std::size_t>& links);

} // namespace ldscope::gui
