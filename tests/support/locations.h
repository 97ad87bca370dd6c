#pragma once

#include <string>
#include <string_view>

namespace ldscope::test {

std::string sourcePath(std::string_view relative);   // in the checkout
std::string builtProgram(std::string_view name);     // "ldscope"
std::string toolchainProgram(std::string_view name); // "clang"; the name alone if the toolchain lacks it
// In the cache of real environments and wheels that scripts download. It may well be absent.
std::string downloadPath(std::string_view relative);

} // namespace ldscope::test
