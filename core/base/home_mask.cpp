#include "core/base/home_mask.h"

#include "core/base/paths.h"
#include "core/base/text.h"

#include <cctype>

namespace ldscope {
namespace {

bool isNameCharacter(char c)
{
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

std::string replaceFolder(std::string_view text, std::string_view folder, std::string_view mask, bool ignoresCase)
{
    const auto folded = ignoresCase ? lowercase(text) : "";
    const auto searched = ignoresCase ? std::string_view(folded) : text;
    const auto wanted = ignoresCase ? lowercase(folder) : std::string(folder);
    // "/home/me" gives its owner away wherever it stands, but "/root" may be the end of any path.
    const bool distinctive = folder.find_first_of("/\\", 1) != std::string_view::npos;
    std::string result;
    std::size_t copied = 0;
    for (auto at = searched.find(wanted); at != std::string_view::npos; at = searched.find(wanted, at + 1)) {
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
    // On Windows and macOS, a folder answers to its name in any letter case.
    const bool ignoresCase = isOnDrive(home) || home.starts_with("/Users/");
    auto masked = replaceFolder(text, home, mask, ignoresCase);
    if (home.contains('\'')) // as it stands within a shell's quotes
        masked = replaceFolder(masked, replaceAll(home, "'", "'\\''"), mask, ignoresCase);
    // Windows writes "/C:/Users/me" as "C:\Users\me", and takes "C:/Users/me" too.
    if (isOnDrive(home))
        masked = replaceFolder(masked, home.substr(1), mask, ignoresCase);
    if (!masked.contains('\\'))
        return masked;
    const auto forWindows = [](std::string_view path) {
        return replaceAll(isOnDrive(path) ? path.substr(1) : path, "/", "\\");
    };
    return replaceFolder(masked, forWindows(home), forWindows(mask), ignoresCase);
}

std::string maskHomeInCommand(std::string_view command, std::string_view home)
{
    // No printable text holds this character, so it can mark the places.
    const auto pieces = maskHome(printable(command), home, "\x01");
    const bool isWindows = isOnDrive(home);
    std::string result;
    bool isQuoted = false;
    for (std::size_t at = 0; at < pieces.size(); ++at) {
        const char c = pieces[at];
        const bool startsWord = at == 0 || pieces[at - 1] == ' ';
        if (c == '\x01' && isWindows) {
            result += "%USERPROFILE%";
        } else if (c == '\x01' && isQuoted) {
            // Quotes that have only just opened can open after it instead.
            if (pieces[at - 1] == '\'')
                result.pop_back();
            else
                result += '\'';
            result += "\"$HOME\"'";
        } else if (c == '\x01') {
            result += startsWord ? "~" : "\"$HOME\"";
        } else if (c == '\\' && !isQuoted && !isWindows && at + 1 < pieces.size()) {
            result.append({c, pieces[++at]});
        } else {
            isQuoted = isQuoted != (c == '\'');
            result += c;
        }
    }
    return result;
}

} // namespace ldscope
