#pragma once

#include "core/environment/environment.h"

namespace ldscope {

// /etc/ld.so.cache as a map from name to path, for one platform. A damaged cache is empty, as it is to glibc.
StringMap<std::string> parseLoaderCache(std::string_view bytes, const Platform& platform);
// A cache that holds only this platform's entries, with each path passed through `changePath`.
std::string rewriteLoaderCache(std::string_view bytes, const Platform& platform,
                               const std::function<std::string(std::string_view)>& changePath);

} // namespace ldscope
