#pragma once

#include "core/binary/macho/load_commands.h"

namespace ldscope::macho {

// LIEF copies every segment and builds an object for every symbol. So it is given a Mach-O file of its own that
// keeps what dyld reads and no more: the load commands, the bind opcodes, the export trie and the external
// symbols. Its size does not grow with the code.
std::string makeExcerpt(const LoadCommands& commands);

} // namespace ldscope::macho
