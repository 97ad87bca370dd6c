#pragma once

#include "core/simulation/binary_result.h"
#include "core/simulation/simulation.h"

namespace ldscope {

// A binary as its name, place and exports describe it. Seeing it loaded may change its role.
BinaryResult describeBinary(Simulation& simulation, BinaryId binary);
// A binary's own package: the one that a user would have imported when it loads. That is the top-level package that
// holds it, else one that its distribution installs, else for a top-level extension the module itself. May be None.
ModuleId ownPackageOf(Simulation& simulation, const BinaryResult& binary);
// An extension whose file name this Python does not look for.
bool hasForeignTag(const Modules& modules, const BinaryResult& binary);
// Whether it has the name of a standard module, in a folder that is no package. Tools that freeze programs carry such.
bool isSpareStandardModule(Modules& modules, const BinaryResult& binary);
// Pure packages carry launchers and helpers for other systems, under names that say so.
bool suitsPlatform(const Platform& platform, const BinaryResult& binary);

} // namespace ldscope
