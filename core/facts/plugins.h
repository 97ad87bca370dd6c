#pragma once

#include <optional>
#include <string_view>

namespace ldscope {

// A row of resources/facts/plugin_folders.tsv.
struct PluginHabit {
    std::string_view importer;  // the package whose import always loads the plugin; empty if it is loaded on demand
    std::string_view occasion;  // "Qt loads it to show a window on X11"
    std::string_view takesOver; // the framework whose other copies get this plugin too; mostly empty
    std::string_view advice;    // for that case
};

std::optional<PluginHabit> pluginHabitOf(std::string_view path);

} // namespace ldscope
