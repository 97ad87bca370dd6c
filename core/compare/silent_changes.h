#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// What loads on both sides and yet runs other code. Needs the properties and the files' differences.
std::vector<SilentChange> findSilentChanges(const Comparison& comparison);

} // namespace ldscope
