#pragma once

#include "core/binary/elf/program_headers.h"

namespace ldscope::elf {

// Fills `binary` as far as the file allows, and may then throw BadBinary.
void readElf(const FileParts& file, Binary& binary);

// Its two readers of the dynamic tables: narrow_reader.cpp, and lief_reader.cpp for what that refuses.

// Reads the dynamic tables and nothing else, so time and memory do not grow with a library's code.
// False for the rare files that it is not built for: MIPS and unknown CPUs, packed relocations, no hash table.
bool readDynamicTables(const ProgramHeaders& headers, Binary& binary);

// Adds the dynamic tables to `binary`, through LIEF in a reader process. It takes any CPU and any kind of
// relocation, but reads the whole file.
void readWithLief(const FileParts& file, Binary& binary);

} // namespace ldscope::elf
