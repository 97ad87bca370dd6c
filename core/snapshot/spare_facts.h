#pragma once

#include "core/analysis/analysis.h"

namespace ldscope::snapshot {

// Whether a folder is the target's own, as against the system's or the user's.
bool belongsToTarget(const Environment& environment, std::string_view path);

// Looks, through the analysis's own Source, at what this analysis did not need and another may: the copies of
// each needed library that lost the search, and all that those need. With other options, with a file hidden or
// in a later ldscope, they can win. Returns their facts by real path.
StringMap<BinaryPtr> visitSpareLibraries(const Analysis& analysis, const Job& job);

} // namespace ldscope::snapshot
