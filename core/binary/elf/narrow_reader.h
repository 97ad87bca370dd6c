#pragma once

#include "core/binary/elf/program_headers.h"

namespace ldscope::elf {

// Reads the dynamic tables and nothing else, so time and memory do not grow with a library's code.
// False for the rare files that it is not built for: MIPS and unknown CPUs, packed relocations, no hash table.
bool readDynamicTables(const ProgramHeaders& headers, Binary& binary);

} // namespace ldscope::elf
