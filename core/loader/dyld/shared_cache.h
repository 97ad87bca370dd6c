#pragma once

#include <string>
#include <string_view>

// Since macOS 11 the system's libraries exist only inside dyld's shared cache, so no target shows them.
namespace ldscope::dyld {

inline constexpr std::string_view sdkFolder = "/ldscope-sdk"; // where --sdk is mounted in the Source

bool isInSystemFolder(std::string_view path); // where only Apple can install
bool isKnownSystemLibrary(std::string_view path);
std::string stubPathOf(std::string_view path); // its .tbd file in the SDK

// Whether the symbol looks like one of that system library's. Any C name may be, if the library is not known.
bool mayExport(std::string_view path, std::string_view symbol);

} // namespace ldscope::dyld
