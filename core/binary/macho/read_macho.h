#pragma once

#include "core/binary/file_parts.h"

namespace ldscope {

bool isMachO(std::string_view head); // thin or fat
// Fills `binary` from the slice for `wanted`, as far as the file allows, and may then throw BadBinary.
void readMachO(const FileParts& file, Machine wanted, Binary& binary);
// The CPUs that a file serves, from its header alone. Empty for what is no Mach-O file.
std::vector<Machine> machOMachines(const File& file);

// An SDK describes each system library by a .tbd file: YAML up to version 4, JSON from version 5. See text_stub.cpp.
bool isTextStub(std::string_view head);
// Fills `binary` with what the library exports on macOS for `wanted`. An umbrella's file also describes the
// libraries that it re-exports; their symbols count as its own. Throws BadBinary.
void readTextStub(const FileParts& file, Machine wanted, Binary& binary);

} // namespace ldscope
