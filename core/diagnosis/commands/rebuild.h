#pragma once

#include "core/environment/environment.h"

namespace ldscope {

struct Rebuild {
    std::string version;           // a source release of the index; empty for what is installed
    std::string file;              // that release, if it is on the disk
    bool againstInstalled = false; // it must be compiled against other packages of this environment
    bool linkAsCxx = false;
};

// Builds a package from the folder or repository that it came from. None for one from an index, unless `version` is
// given, since many projects publish no source.
Strings rebuildCommands(const Environment& environment, const Package& package, const Rebuild& how = {});

// Whether it has a plain linux_ tag, which a build from a source release gets, or no tag. This is no proof: some
// projects rename such a wheel to publish it.
bool seemsBuiltHere(const Package& package);

} // namespace ldscope
