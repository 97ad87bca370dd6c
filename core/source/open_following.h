#pragma once

#include "core/source/source.h"

namespace ldscope {

// Opens any absolute path, through whatever links it has.
inline Result<std::unique_ptr<File>> openFollowing(const Source& source, std::string_view path)
{
    return source.realPath(path).and_then([&](const std::string& real) { return source.open(real); });
}

} // namespace ldscope
