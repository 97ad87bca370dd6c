#pragma once

#include "core/base/text.h"

namespace re2 {
class RE2;
}

// What ldscope knows of the world beyond the files that it reads: releases, systems and the habits of particular
// packages. Each subject is a table in resources/facts, compiled in, whose header says what its columns hold.
// Supporting another package or release is a row there.
namespace ldscope {

using FactRow = std::vector<std::string_view>;

// The rows of resources/facts/NAME.tsv. Blank lines and # comments are left out.
std::vector<FactRow> factTable(std::string_view name);

// A regular expression in a table, or in other static storage, compiled on first use. For any thread.
const re2::RE2& factPattern(std::string_view cell);
bool matchesFact(std::string_view cell, std::string_view text); // all of the text
// The first row whose first column matches all of the text, or null.
const FactRow* rowMatching(const std::vector<FactRow>& table, std::string_view text);
// The row whose first column is this key, or null.
const FactRow* rowNamed(const std::vector<FactRow>& table, std::string_view key);

} // namespace ldscope
