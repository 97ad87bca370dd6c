#include "app/gui/learn/learn_page.h"

namespace ldscope::gui {

PageInfo learnPage()
{
    return {.name = "learn",
            .title = "Learn",
            .summary = "Short lessons on how native modules load, and why they fail",
            .order = 80,
            .needsTarget = false,
            .create = makePage<LearnPage>};
}

} // namespace ldscope::gui
