#pragma once

#include <string_view>

namespace ldscope {

bool isLibraryName(std::string_view name);      // .so, .so.1, .dylib, .dll or .pyd
bool isBinaryName(std::string_view name);       // those, programs for Windows, and static archives
bool hasAbiTag(std::string_view name);          // .cpython-311-…, .abi3.so or .cp311-…
std::string_view stemOf(std::string_view name); // up to the first dot
bool isIdentifier(std::string_view name);

} // namespace ldscope
