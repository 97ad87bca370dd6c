#pragma once

#include "core/fix/indexes/release_index.h"

namespace ldscope::fixing {

// What `search --json` of conda, mamba or pixi printed, with any other lines around it.
struct CondaListing {
    Releases releases; // those of that very name
    Strings messages;  // the lines of the errors and warnings in it, and those around it
};
CondaListing readCondaListing(const Strings& lines, std::string_view name);

} // namespace ldscope::fixing
