#pragma once

#include "core/source/source.h"

#include <stop_token>

namespace ldscope {

Result<std::string> sha256Of(const File& file, const std::stop_token& stop = {}); // lower-case hex

} // namespace ldscope
