#pragma once

#include "core/binary/file_parts.h"

namespace ldscope::elf {

// Adds the dynamic tables to `binary`, through LIEF in a reader process. It takes any CPU and any kind of
// relocation, but reads the whole file.
void readWithLief(const FileParts& file, Binary& binary);

} // namespace ldscope::elf
