#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// Each name once, though ELF lists it for each of its versions.
std::vector<std::string_view> exportsOnlyIn(const Binary& one, const Binary& other);

// The exports that a file lost, while the broken side still asks for them and no longer gets them from there. Each has
// the paths of the files that ask.
std::map<std::string_view, Strings> neededRemovals(const Comparison& comparison, const FilePair& file);

// An export that only one side has. With both names, one function whose signature changed.
struct ExportChange {
    std::string_view good;
    std::string_view broken;
    Strings neededBy; // files of the broken side that still ask for `good`

    Change change() const { return changeOf(good, broken); }
};

// Pairing signatures takes demangling, so this is worked out only for the files that are looked at.
// Removals that something needs come first. Empty unless both sides have the file.
std::vector<ExportChange> exportChanges(const Comparison& comparison, const FilePair& file, const Job& job = {});

} // namespace ldscope
