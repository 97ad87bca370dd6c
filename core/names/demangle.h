#pragma once

#include <string>
#include <string_view>

namespace ldscope {

// Itanium (with or without Mach-O's extra underscore) and MSVC names.
bool isMangled(std::string_view name);
// The name itself when it is not mangled, or cannot be read.
std::string demangle(std::string_view name);
// Demangled, with the standard library's noise folded: std::string, default allocators, inline namespaces.
std::string readableName(std::string_view name);
// Without what linkers and nm put around a name: MSVC's __imp_, and ELF's @VERSION.
std::string_view undecorated(std::string_view name);

} // namespace ldscope
