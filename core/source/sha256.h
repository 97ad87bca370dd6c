#pragma once

#include "core/source/source.h"

namespace ldscope {

Result<std::string> sha256Of(const File& file); // lower-case hex

} // namespace ldscope
