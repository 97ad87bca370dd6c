#pragma once

#include "core/binary/file_parts.h"

namespace ldscope {

// Fills `binary` as far as the file allows, and may then throw BadBinary.
void readElf(const FileParts& file, Binary& binary);

} // namespace ldscope
