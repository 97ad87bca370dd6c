#pragma once

#include "core/analysis/analysis.h"

namespace ldscope {

// The findings of `after` that `before` lacks, by kind and cause. A warning that became an error is new, and
// so is a known cause that now breaks a file that used to load.
std::vector<Finding> newFindings(const Analysis& before, const Analysis& after);
// Those of `before` whose cause is gone, or has become less severe.
std::vector<Finding> fixedFindings(const Analysis& before, const Analysis& after);

} // namespace ldscope
