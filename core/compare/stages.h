#pragma once

#include "core/compare/comparison.h"

// The stages of compare(), in their order. Each needs what those before it have filled in.
namespace ldscope {

// The interpreter, the platform, the loader's variables, and the C++, BLAS and OpenMP runtimes that get loaded.
std::vector<PropertyPair> compareProperties(const Analysis& good, const Analysis& broken);

// Fills `packages`, `files` and the two indices. Packages get their change by metadata alone, and files only
// whether they were added, removed or moved.
void pairPackagesAndFiles(Comparison& comparison);

// Fills in what differs in each pair of files, and marks the packages that differ by their files alone.
void compareFiles(Comparison& comparison, const Job& job);

// What loads on both sides and yet runs other code.
std::vector<SilentChange> findSilentChanges(const Comparison& comparison);

// The changes that explain the new errors and warnings, most likely first.
//
// There are three reasons to suspect a change, from strong to weak: a failed load can be traced back to it
// (traceFailure), the finding names it, or it is in the process that fails. The last counts only where the others
// find nothing. So any number of unrelated changes leave the ranking as it is.
std::vector<Suspect> findSuspects(const Comparison& comparison);

} // namespace ldscope
