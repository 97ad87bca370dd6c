#pragma once

#include "core/base/result.h"

#include <string_view>

namespace ldscope {

// Replaces a file on the host in one step, so that a full disk or a kill leaves the old one whole.
// A link is followed, and a device or a pipe is written to directly.
Result<void> writeFileAtomically(const std::string& path, std::string_view bytes);

} // namespace ldscope
