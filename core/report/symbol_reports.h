#pragma once

#include "core/names/anatomy.h"
#include "core/report/json.h"
#include "core/search/symbol_index.h"

namespace ldscope {

// The files that define or need a symbol, each once.
Strings definersOf(const SymbolIndex& index, SymbolId id);
Strings importersOf(const SymbolIndex& index, SymbolId id);

Json toJson(const SymbolIndex& index, SymbolId id);
Json toJson(std::string_view name, const Anatomy& anatomy);

// RFC 4180, a row for each symbol. Cut short if the job is stopped.
std::string symbolsCsv(const SymbolIndex& index, std::span<const SymbolId> symbols, const Job& job = {});
// Quoted, and with an apostrophe before whatever a spreadsheet would run as a formula.
std::string csvField(std::string_view text);

} // namespace ldscope
