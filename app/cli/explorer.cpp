#include "app/cli/explorer.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace ldscope::cli {

bool canShowExplorer(const Strings& arguments)
{
    const auto isSet = [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr && *value != '\0';
    };
    const auto asks = [&](std::string_view flag) {
        return std::ranges::any_of(arguments, [&](const std::string& word) { return word.starts_with(flag); });
    };
    return !asks("--json") && (isSet("DISPLAY") || isSet("WAYLAND_DISPLAY") || asks("--screenshot"));
}

Error startExplorer(Strings arguments)
{
    std::error_code ignored;
    const auto self = std::filesystem::read_symlink("/proc/self/exe", ignored);
    const std::string program = self.parent_path() / "ldscope-gui";
    arguments.insert(arguments.begin(), program);
    std::vector<char*> words;
    for (auto& argument : arguments)
        words.push_back(argument.data());
    words.push_back(nullptr);
    ::execvp(program.c_str(), words.data());
    return {Error::Kind::NotFound, "the explorer, " + program + ", is not installed"};
}

} // namespace ldscope::cli
