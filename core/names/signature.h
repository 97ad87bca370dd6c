#pragma once

#include "core/base/text.h"
#include "core/names/anatomy.h"

namespace ldscope::names {

// A parsed name, in the same terms for both manglings. The texts are C++, with nothing folded.
struct Signature {
    std::string special; // "vtable for "
    std::string result;  // only where the mangling holds it; the type of an MSVC variable
    Strings scope;       // outermost first, each with its template arguments
    std::string base;    // with its template arguments
    bool isFunction = false;
    bool isMember = false; // false where the mangling does not tell
    Strings parameters;
    std::string qualifiers; // " const &"
    std::string attributes; // MSVC: "public: virtual __cdecl "
    std::string variant;    // which of a constructor's or destructor's entry points

    std::string name() const;
    bool operator==(const Signature&) const = default;
};

std::optional<Signature> parseSignature(std::string_view name);

// What can be read from the start of a name without parsing it. Two names that differ only in parameters,
// qualifiers, ABI, linkage or namespace have the same `word`.
struct Anchor {
    std::string_view word;  // the function or variable, else its class; with no leading underscores
    std::string_view owner; // the scope just outside `word`, where that is a plain name
};

Anchor anchorOf(std::string_view name);

// One for each mangling. They give nothing for what is malformed or passes a limit.
std::string demangleItanium(std::string_view name);
std::string demangleMsvc(std::string_view name);
std::optional<Signature> parseItanium(std::string_view name);
std::optional<Signature> parseMsvc(std::string_view name);
// Of a name that cannot be read, these give the parts before the trouble and no signature.
Anatomy dissectItanium(std::string_view name);
Anatomy dissectMsvc(std::string_view name);

} // namespace ldscope::names
