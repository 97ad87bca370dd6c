#pragma once

#include "core/binary/macho/load_commands.h"

namespace ldscope::macho {

// Adds the libraries, search paths, versions and symbols to `binary`, through LIEF in a reader process.
void readWithLief(const LoadCommands& commands, Binary& binary);

} // namespace ldscope::macho
