#pragma once

#include "core/environment/environment.h"

namespace ldscope {

struct Rebuild {
    std::string version;           // a source release that the index is known to have; empty for what is installed
    std::string file;              // that release, if it is on the disk
    bool againstInstalled = false; // it must be compiled against other packages of this environment
    bool linkAsCxx = false;
};

// Builds a package from where it came: a folder, a repository or a source release. None for a package that came as a
// wheel, unless `version` is given, since many projects publish no source.
Strings rebuildCommands(const Environment& environment, const Package& package, const Rebuild& how = {});

// Whether its installer built it here, from a source release.
bool wasBuiltFromSource(const Package& package);

} // namespace ldscope
