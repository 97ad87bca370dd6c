#pragma once

#include "core/binary/byte_view.h"

namespace ldscope {

// Fills `binary` as far as the file allows, and may then throw BadBinary.
void readElf(const FileParts& file, Binary& binary);

} // namespace ldscope
