#pragma once

#include "core/binary/byte_view.h"

namespace ldscope {

// Says what a file with no binary's magic number is instead, in its format and its defect.
void describeImpostor(const FileParts& file, Binary& binary);

} // namespace ldscope
