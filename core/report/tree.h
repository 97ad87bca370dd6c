#pragma once

#include "core/load_text/load_text.h"

namespace ldscope {

// A line of a dependency tree. A file's dependencies are listed only where it first appears.
struct TreeRow {
    std::size_t depth = 0;
    bool last = false;          // among its siblings
    const Edge* edge = nullptr; // null for a root
    ObjectPtr object;           // null if no file was loaded
    BinaryId binary = BinaryId::None;
    bool repeated = false;
};

// In the order of a printed tree. The rows point into the analysis. Without `intoSystem`, a system library that
// loads is a leaf.
std::vector<TreeRow> dependencyTree(const Analysis& analysis, const std::vector<BinaryId>& roots, bool intoSystem);
// What fails first, then the interpreter, extensions and plugins; without those, whatever nothing else needs.
std::vector<BinaryId> treeRoots(const Analysis& analysis);
// "RUNPATH of _C.so", "already loaded", "not found".
std::string reasonInBrief(const Analysis& analysis, const Edge& edge);

} // namespace ldscope
