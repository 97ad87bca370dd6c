#pragma once

#include "core/analysis/analysis.h"

namespace ldscope::test {

// A line for each verdict and each finding, to compare two analyses of the same files.
Strings outcomeOf(const Analysis& analysis);
// The share of the target's extension modules that load, in percent.
std::size_t percentLoading(const Analysis& analysis);

} // namespace ldscope::test
