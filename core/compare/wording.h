#pragma once

#include "core/compare/comparison.h"

// How the parts of a comparison are put into words, the same in every front end.
namespace ldscope {

// The readable name without its parameters: "at::_ops::sum_dim_IntList::call".
std::string shortSymbolName(std::string_view symbol);

// A package's version, with its build, tags or installer where those are what differs. Empty if absent.
std::pair<std::string, std::string> versionsOf(const PackagePair& package);
// What tells two copies of a library apart: "GCC 12", "glibc 2.36", a version from its name, its build ID.
std::pair<std::string, std::string> versionsOf(const Comparison& comparison, const FilePair& file);

// The row of change_phrases.tsv for this phrase and for how the two values differ: "torch changed from 1 to 2".
std::string changeInWords(std::string_view phrase, std::string_view name, std::string_view good,
                          std::string_view broken);
std::string changeInWords(std::string_view phrase, const PropertyPair& property);
std::string whereEdgeEnds(const Analysis& side, const Edge& edge); // "lib/libz.so.1.3, by RPATH"; "not found"
std::string providerName(const Analysis& side, BinaryId provider); // its path, or "nothing"
// All that differs about a file, a phrase each, with its verdict, dependencies and bindings.
Strings differencesOf(const Comparison& comparison, const FilePair& file);
std::string headline(const Comparison& comparison); // one sentence

} // namespace ldscope
