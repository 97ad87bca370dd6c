#pragma once

#include "core/analysis.h"
#include "core/simulation/simulation.h"

namespace ldscope {

// A binary as its name, place and exports describe it. Seeing it loaded may change its role.
Judged describeBinary(Simulation& simulation, BinaryId binary);
// The package that is imported before a file is judged: the one that holds it, else one of its owner's.
ModuleId homeOf(Simulation& simulation, const Judged& binary);
// An extension whose file name this Python does not look for.
bool hasForeignTag(const Modules& modules, const Judged& binary);

} // namespace ldscope
