#pragma once

#include "core/analysis/analysis.h"

namespace ldscope::snapshot {

// Whether a folder is the target's own, as against the system's or the user's.
bool belongsToTarget(const Environment& environment, std::string_view path);

// Reads the copies of each needed library that lost the search, and all that those need. With other options, with a
// file hidden or in a later ldscope, they can win, so the snapshot must hold them. They are read through the analysis's
// own Source, which records them. Returns the facts of these and of the analysis's binaries, by real path.
StringMap<BinaryPtr> visitSpareLibraries(const Analysis& analysis, const Job& job);

} // namespace ldscope::snapshot
