#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// Looks for the fewest suspects that, taken from the good side, leave no new error. Each try is an analysis of
// the broken side with those laid over it in memory. Fills `repair`, and moves the suspects that it confirms to
// the front.
Result<Comparison> withRepair(Comparison comparison, const Job& job = {});

} // namespace ldscope
