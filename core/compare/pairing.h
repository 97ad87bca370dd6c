#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// Fills `packages`, `files` and the two indices. Packages get their change by metadata alone, and files only
// whether they were added, removed or moved.
void pairPackagesAndFiles(Comparison& comparison);

// The pair that holds this package of one side, or noPair.
std::size_t findPackagePair(const Comparison& comparison, PackageId PackagePair::* side, PackageId id);

// For each edge of `broken`, the edge of `good` that asks for the same library, or null.
std::vector<const Edge*> pairEdges(const LoadedObject& good, const LoadedObject& broken);

} // namespace ldscope
