#pragma once

#include "core/analysis/analysis.h"

#include <QString>

namespace ldscope::gui {

QString headlineOf(const Analysis& analysis);    // "1 error, 2 warnings" or "No problems found"
QString verdictCounts(const Analysis& analysis); // "466 binaries: 464 load, 2 fail"
// The whole target, as HTML: counts, what cannot be told and why, what was assumed, and the inventory.
const BinaryResult* loneArchive(const Analysis& analysis); // null unless the target is one static library
QString overviewHtml(const Analysis& analysis);

} // namespace ldscope::gui
