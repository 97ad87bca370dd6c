#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// The changes that explain the new errors and warnings, most likely first. A change is a suspect only if a chain
// leads from it to a failure, so any number of unrelated changes leave the ranking as it is.
std::vector<Suspect> findSuspects(const Comparison& comparison);

} // namespace ldscope
