#include "core/base/home_mask.h"

#include "core/base/text.h"

#include <cctype>

namespace ldscope {
namespace {

bool isNameCharacter(char c)
{
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

std::string replaceFolder(std::string_view text, std::string_view folder, std::string_view mask)
{
    // "/home/me" gives its owner away wherever it stands, but "/root" may be the end of any path.
    const bool distinctive = folder.find_first_of("/\\", 1) != std::string_view::npos;
    std::string result;
    std::size_t copied = 0;
    for (auto at = text.find(folder); at != std::string_view::npos; at = text.find(folder, at + 1)) {
        auto rest = text.substr(at + folder.size());
        if (rest.starts_with('.')) // ends a sentence, or goes on as in "/home/me.old"
            rest.remove_prefix(1);
        const bool starts = distinctive || at == 0 || !(isNameCharacter(text[at - 1]) || text[at - 1] == '.');
        if (at >= copied && starts && (rest.empty() || !isNameCharacter(rest.front()))) {
            result.append(text.substr(copied, at - copied)).append(mask);
            copied = at + folder.size();
        }
    }
    return result.append(text.substr(copied));
}

} // namespace

std::string maskHome(std::string_view text, std::string_view home, std::string_view mask)
{
    while (home.ends_with('/'))
        home.remove_suffix(1);
    if (home.empty())
        return std::string(text);
    auto masked = replaceFolder(text, home, mask);
    if (!masked.contains('\\'))
        return masked;
    // Windows writes "/C:/Users/me" as "C:\Users\me".
    const auto forWindows = [](std::string_view path) {
        return replaceAll(path.size() > 2 && path[0] == '/' && path[2] == ':' ? path.substr(1) : path, "/", "\\");
    };
    return replaceFolder(masked, forWindows(home), forWindows(mask));
}

} // namespace ldscope
