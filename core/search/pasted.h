#pragma once

#include "core/base/text.h"

// Symbols in whatever a user pastes: a loader's or a linker's message, a line of nm, a stack frame.
namespace ldscope {

// The words of `text` that are mangled names, without versions and quotes.
Strings mangledNamesIn(std::string_view text);
// What a message says is undefined, duplicate or not found: a plain name or a C++ signature.
Strings symbolsBlamedIn(std::string_view text);
// The words that look more like code than like prose, such as cblas_dgemm and PyFloat_Type.
Strings identifiersIn(std::string_view text);

} // namespace ldscope
