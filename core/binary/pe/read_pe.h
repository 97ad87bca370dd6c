#pragma once

#include "core/binary/file_parts.h"

namespace ldscope {

// For a file that starts with "MZ". Exports come in the order of their ordinals. Throws BadBinary.
void readPe(const FileParts& file, Binary& binary);

} // namespace ldscope
