#pragma once

#include "core/loader/catalog.h"

#include <span>

namespace ldscope::dyld {

// Who asks for a library.
struct Asker {
    std::vector<BinaryId> chain; // the file that asks, those through which it is being loaded, then the program
    BinaryId program = BinaryId::None;
    bool isDlopen = false;
};

using Images = std::span<const LoadedObject* const>;
using Listings = StringMap<StringMap<std::string>>; // files' names, by folder and then by lower-case name

// Tries a name's paths against the loaded images, the shared cache and the files, as Loader::getLoader does.
// The edge is Resolved, Assumed or Missing. `listings` is a cache that this fills.
Edge locate(const std::string& name, const Asker& asker, Images images, Catalog& catalog, Listings& listings);

// A DYLD_ variable's entries. Programs under System Integrity Protection never see them.
Strings variableList(const Catalog& catalog, BinaryId program, std::string_view name);

} // namespace ldscope::dyld
