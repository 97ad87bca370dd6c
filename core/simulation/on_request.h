#pragma once

#include "core/simulation/verdict_table.h"

namespace ldscope {

// A load, and the imports that came before it.
struct Tried {
    Attempt attempt;
    Strings after;           // imported beyond the home package, to make it work
    bool seenLoaded = false; // some Python code imports or loads it
};

// Loads a file that importing its package does not reach, as the code that uses it would: after its own
// subpackage, the modules beside it that ask for it, and at last the packages that its owner depends on.
// `process` has imported the home package.
Tried loadOnRequest(Simulation& simulation, const PythonProcess& process, BinaryId id, const BinaryResult& binary);

} // namespace ldscope
