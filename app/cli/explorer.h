#pragma once

#include "core/base/result.h"
#include "core/base/text.h"

namespace ldscope::cli {

// Whether these arguments can open the explorer: there is a display, or they ask for a screenshot.
bool canShowExplorer(const Strings& arguments);
// Replaces this process with the ldscope-gui beside it. Returns only if that fails.
Error startExplorer(Strings arguments);

} // namespace ldscope::cli
