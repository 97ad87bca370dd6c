#pragma once

#include "app/gui/base/location.h"
#include "core/analysis/analysis.h"

// Between the explorer's locations and the keys of the graph's nodes. The empty key is the overview.
namespace ldscope::gui {

// The binary that was asked about, else the first that an error breaks, else the overview.
std::string openingFocus(const Analysis& analysis);
std::string keyOf(const Analysis& analysis, const Location& location);
Location locationOfKey(const Analysis& analysis, const std::string& key);

// The package's own page; not valid for a group that is no package, such as the system's files.
Location packageLocation(const Analysis& analysis, std::string_view group);

} // namespace ldscope::gui
