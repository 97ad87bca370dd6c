#pragma once

#include "core/binary/binary.h"
#include "core/python/python_facts.h"

namespace ldscope::snapshot {

// Moves the home folder to /~, in the tree and in every text that names it, so that paths still lead where
// they did.
struct Mask {
    std::string home;
    std::string realHome; // differs from `home` where a link leads to it

    std::string text(std::string_view value) const;
    // Where an entry of the tree goes. Nothing for the link that led to the home folder.
    std::optional<std::string> place(const std::string& path) const;
    std::string link(const std::string& path, const std::string& target) const;
    Binary binary(Binary facts) const;
    PythonFacts python(PythonFacts facts) const;
};

} // namespace ldscope::snapshot
