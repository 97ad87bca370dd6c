#pragma once

#include "core/binary/file_parts.h"

// An SDK describes each system library by a .tbd file: YAML up to version 4, JSON from version 5.
namespace ldscope {

bool isTextStub(std::string_view head);
// Fills `binary` with what the library exports on macOS for `wanted`. An umbrella's file also describes the
// libraries that it re-exports; their symbols count as its own. Throws BadBinary.
void readTextStub(const FileParts& file, Machine wanted, Binary& binary);

} // namespace ldscope
