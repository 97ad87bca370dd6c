#include "app/gui/graph/graph_page.h"

namespace ldscope::gui {

PageInfo graphPage()
{
    return {
        .name = "graph", .title = "Graph", .summary = "What loads what", .order = 20, .create = makePage<GraphPage>};
}

} // namespace ldscope::gui
