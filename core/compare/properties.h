#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// The interpreter, the platform, the loader's variables, and the C++, BLAS and OpenMP runtimes that get loaded.
std::vector<PropertyPair> compareProperties(const Analysis& good, const Analysis& broken);

} // namespace ldscope
