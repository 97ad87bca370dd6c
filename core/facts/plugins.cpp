#include "core/facts/plugins.h"

#include "core/facts/table.h"

namespace ldscope {

std::optional<PluginHabit> pluginHabitOf(std::string_view path)
{
    static const auto table = factTable("plugin_folders");
    const auto* row = rowMatching(table, path);
    if (row == nullptr)
        return std::nullopt;
    const auto cell = [&](std::size_t column) { return row->at(column) == "-" ? std::string_view() : row->at(column); };
    return PluginHabit{cell(1), cell(2), cell(3), cell(4)};
}

} // namespace ldscope
