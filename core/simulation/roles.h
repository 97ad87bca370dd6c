#pragma once

#include "core/simulation/binary_result.h"
#include "core/simulation/simulation.h"

namespace ldscope {

// A binary as its name, place and exports describe it. Seeing it loaded may change its role.
BinaryResult describeBinary(Simulation& simulation, BinaryId binary);
// The package that is imported before a file is judged: the one that holds it, else one of its owner's.
ModuleId homeOf(Simulation& simulation, const BinaryResult& binary);
// An extension whose file name this Python does not look for.
bool hasForeignTag(const Modules& modules, const BinaryResult& binary);

} // namespace ldscope
