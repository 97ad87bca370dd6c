#pragma once

#include "core/names/signature.h"

namespace ldscope::names {

enum class Fold : std::uint8_t {
    All,
    KeepAbi, // keeps what only the ABI cares about: __cxx11, __1, [abi:…], and MSVC's class and struct
};

// C++ as people write it: std::string, and no default allocators, traits, comparisons or deleters.
std::string fold(std::string_view text, Fold level = Fold::All);
Signature fold(Signature signature, Fold level = Fold::All);

std::string quotedInMeaning(std::string_view code); // for a NamePart: folded, and cut where it is long

bool isIdentifierCharacter(char character);
bool isAbiNamespace(std::string_view name); // inline namespaces of standard libraries: __cxx11, __1

} // namespace ldscope::names
