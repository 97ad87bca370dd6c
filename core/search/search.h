#pragma once

#include "core/search/symbol_index.h"

// Symbol search, fast enough to run at each keystroke. SymbolIndex holds every name of a target once, with its uses.
// NameTexts holds the names demangled, in blocks that can be ruled out without being read. A query becomes a Pattern,
// which ranks the names in the remaining blocks. storyOf() then tells who defines and who needs one symbol.
namespace ldscope {

enum class QueryMode : std::uint8_t {
    Auto, // a pasted message, else words, else a glob
    Substring,
    Words,
    Glob,
    Regex,
};

struct SymbolQuery {
    static constexpr std::size_t longestText = 64UZ * 1024;

    std::string text; // empty for every symbol
    QueryMode mode = QueryMode::Auto;
    std::uint8_t traits = 0;             // SymbolTraits that a symbol must all have,
    PackageId package = PackageId::None; // in this package's files
};

struct SymbolMatches {
    std::vector<SymbolId> symbols; // the closest first; among equals the unresolved, then the imported
    // Where the query is a mangled name that no file has: the definition that it probably means.
    std::optional<SymbolId> nearest;
};

// Looks in each name as stored and as C++, ignoring case. An Error says what the text is: "not a regular expression".
Result<SymbolMatches> searchSymbols(const SymbolIndex& index, const SymbolQuery& query, const Job& job = {});

} // namespace ldscope
