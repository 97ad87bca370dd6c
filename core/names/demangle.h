#pragma once

#include <string>
#include <string_view>

// This layer reads C++ symbol names. A mangled name spells out a function's scope and parameter types, so a missing
// symbol often has a near twin that shows what changed. There are two manglings: Itanium's, for ELF and Mach-O, and
// MSVC's. LLVM's demanglers parse both, within the limits of limits.h.
//   demangle.h   a name as C++; fold.h takes the standard library's noise out of that
//   signature.h  a name as scope, base, parameters and qualifiers, in the same terms for both manglings
//   nearest.h    the export that a missing symbol probably meant, and how the two differ
//   anatomy.h    what each character of a mangled name stands for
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
