#include "core/facts/table.h"

#include "core/base/text.h"

#include <stdexcept>

namespace ldscope {

std::vector<std::vector<std::string_view>> factTable(std::string_view name)
{
    static const StringMap<std::string_view> tables = {
#include "fact_tables.inc"
    };
    const auto table = tables.find(name);
    if (table == tables.end())
        throw std::logic_error("no table of facts is named " + std::string(name));
    std::vector<std::vector<std::string_view>> rows;
    for (const auto line : lines(table->second))
        if (!line.empty() && !line.starts_with('#'))
            rows.push_back(split(line, '\t'));
    return rows;
}

} // namespace ldscope
