#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// Each name once, though ELF lists it for each of its versions.
std::vector<std::string_view> exportsOnlyIn(const Binary& one, const Binary& other);

// An export that a file lost, while the broken side still asks for it and no longer gets it from there.
struct NeededRemoval {
    std::size_t file = noPair;
    std::string_view symbol;
    std::vector<BinaryId> neededBy; // on the broken side
};
std::vector<NeededRemoval> neededRemovals(const Comparison& comparison);

// An export that only one side has. With both names, one function whose signature changed.
struct ExportChange {
    std::string_view good;
    std::string_view broken;
    std::vector<BinaryId> neededBy; // files of the broken side that still ask for `good`

    Change change() const;
};

// Pairing signatures takes demangling, so this is worked out only for the files that are looked at.
// Removals that something needs come first. Empty unless both sides have the file.
std::vector<ExportChange> exportChanges(const Comparison& comparison, const FilePair& file, const Job& job = {});

} // namespace ldscope
