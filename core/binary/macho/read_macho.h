#pragma once

#include "core/binary/file_parts.h"

namespace ldscope {

bool isMachO(std::string_view head); // thin or fat
// Fills `binary` from the slice for `wanted`, as far as the file allows, and may then throw BadBinary.
void readMachO(const FileParts& file, Machine wanted, Binary& binary);
// The CPUs that a file serves, from its header alone. Empty for what is no Mach-O file.
std::vector<Machine> machOMachines(const File& file);

} // namespace ldscope
