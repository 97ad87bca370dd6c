#pragma once

#include "core/binary/file_parts.h"

namespace ldscope {

// Says what a file with no binary's magic number is instead, in its format and its defect.
void describeNonBinary(const FileParts& file, Binary& binary);

} // namespace ldscope
