#include "core/facts/table.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>

namespace ldscope {

std::vector<FactRow> factTable(std::string_view name)
{
    static const StringMap<std::string_view> tables = {
#include "fact_tables.inc"
    };
    const auto table = tables.find(name);
    if (table == tables.end())
        throw std::logic_error("no table of facts is named " + std::string(name));
    std::vector<FactRow> rows;
    for (const auto line : lines(table->second))
        if (!line.empty() && !line.starts_with('#'))
            rows.push_back(split(line, '\t'));
    return rows;
}

const RE2& factPattern(std::string_view cell)
{
    // A cell lives as long as the program, so its address identifies it.
    static std::map<const char*, RE2> compiled;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const auto& pattern = compiled.try_emplace(cell.data(), cell).first->second;
    if (!pattern.ok())
        throw std::logic_error("a table of facts has a malformed expression: " + std::string(cell));
    return pattern;
}

bool matchesFact(std::string_view cell, std::string_view text)
{
    return RE2::FullMatch(text, factPattern(cell));
}

const FactRow* rowMatching(const std::vector<FactRow>& table, std::string_view text)
{
    const auto row = std::ranges::find_if(table, [&](const FactRow& one) { return matchesFact(one.front(), text); });
    return row == table.end() ? nullptr : &*row;
}

const FactRow* rowNamed(const std::vector<FactRow>& table, std::string_view key)
{
    const auto row = std::ranges::find_if(table, [&](const FactRow& one) { return one.front() == key; });
    return row == table.end() ? nullptr : &*row;
}

} // namespace ldscope
