#pragma once

#include <string_view>

namespace ldscope::names {

// What can be read from the start of a name without parsing it. Two names that differ only in parameters,
// qualifiers, ABI, linkage or namespace have the same `word`.
struct Anchor {
    std::string_view word;  // the function or variable, else its class; with no leading underscores
    std::string_view owner; // the scope just outside `word`, where that is a plain name
};

Anchor anchorOf(std::string_view name);

} // namespace ldscope::names
