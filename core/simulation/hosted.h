#pragma once

#include "core/simulation/simulation.h"

// A folder with no Python in it may hold the plugins of other programs, such as Perl's and zsh's. Those take symbols
// and libraries from their host, so it proves nothing that they fail to load alone.
namespace ldscope {

// Whether a file lies where a Linux distribution keeps its libraries, and was not asked about by name.
bool isSystemFile(const Environment& environment, std::string_view path);

// Whether some program may supply all that this load of the file lacked.
bool mayHaveHost(Simulation& simulation, BinaryId file, const Load& load);

} // namespace ldscope
