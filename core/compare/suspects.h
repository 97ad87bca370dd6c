#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// The changes that explain the new errors and warnings, most likely first.
//
// There are three reasons to suspect a change, from strong to weak: a failed load can be traced back to it
// (trace_failure.h), the finding names it, or it is in the process that fails. The last counts only where the others
// find nothing. So any number of unrelated changes leave the ranking as it is.
std::vector<Suspect> findSuspects(const Comparison& comparison);

} // namespace ldscope
