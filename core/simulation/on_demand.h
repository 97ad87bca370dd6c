#pragma once

#include "core/simulation/binary_result.h"
#include "core/simulation/python_process.h"

namespace ldscope {

// A load, and the imports that came before it.
struct OnDemandLoad {
    Attempt attempt;
    Strings after;           // imported beyond the file's own package, to make it work
    bool seenLoaded = false; // some Python code imports or loads it
};

// For a file that no installer describes: the installed packages that have the libraries which its load missed. They
// stand in for the requirements that it cannot state.
std::vector<PackageId> presumedRequirements(Simulation& simulation, const BinaryResult& binary, const Load& load);

// Loads a file that importing its package does not reach, as the code that uses it would: after its own
// subpackage, the modules beside it that ask for it, and at last the packages that its owner depends on.
// `process` has imported the file's own package.
OnDemandLoad loadOnDemand(Simulation& simulation, const PythonProcess& process, BinaryId id,
                          const BinaryResult& binary);

} // namespace ldscope
