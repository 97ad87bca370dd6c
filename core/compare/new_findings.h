#pragma once

#include "core/analysis.h"

namespace ldscope {

// The findings of `after` that `before` lacks, by kind and cause. A warning that became an error is new.
// With the arguments swapped, those that were fixed.
std::vector<Finding> newFindings(const Analysis& before, const Analysis& after);

} // namespace ldscope
