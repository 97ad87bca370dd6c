#pragma once

#include <span>
#include <string_view>

// The fixed codes of MSVC's mangling.
namespace ldscope::names::msvc {

struct Code {
    std::string_view code;
    std::string_view shown; // in the signature
};

std::span<const Code> builtinTypes();
std::span<const Code> tagTypes();
std::span<const Code> pointers();
std::span<const Code> qualifiers();
std::span<const Code> memberQualifiers(); // of what a pointer to a data member points at
std::span<const Code> callingConventions();
std::span<const Code> operators();
std::span<const Code> tables();
std::span<const Code> storageClasses();

} // namespace ldscope::names::msvc
