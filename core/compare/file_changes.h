#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// Fills in what differs in each pair of files, and marks the packages that differ by their files alone.
void compareFiles(Comparison& comparison, const Job& job);

} // namespace ldscope
