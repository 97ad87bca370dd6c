#pragma once

#include "core/source/source.h"

namespace ldscope {

// The host's files. With a `root`, that folder stands for "/", as in an unpacked container image.
SourcePtr openFolder(std::string root = {});

} // namespace ldscope
