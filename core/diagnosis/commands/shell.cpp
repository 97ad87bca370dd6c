#include "core/diagnosis/commands/shell.h"

#include "core/base/home_mask.h"
#include "core/base/paths.h"

#include <algorithm>
#include <cctype>

namespace ldscope {
namespace {

constexpr std::string_view windowsHome = "%USERPROFILE%";

// Both shells take double quotes. Within them cmd still expands %, and PowerShell $ and `. It also takes typographic
// quotes for plain ones.
std::optional<std::string> windowsWord(std::string_view text)
{
    const auto rest = text.starts_with(windowsHome) ? text.substr(windowsHome.size()) : text;
    if (rest.find_first_of("\"%$`") != std::string_view::npos || printable(rest) != rest || rest.contains("“")
        || rest.contains("”") || rest.contains("„"))
        return std::nullopt;
    const auto isPlain = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_-+=/\\.:").contains(c);
    };
    if (!text.empty() && std::ranges::all_of(text, isPlain))
        return std::string(text);
    return '"' + std::string(text) + (text.ends_with('\\') ? "\\\"" : "\"");
}

} // namespace

Shell::Shell(const Environment& environment)
    : m_isWindows(environment.platform.os == Os::Windows)
{
}

std::string Shell::path(std::string_view inSource) const
{
    std::string native(inSource);
    if (m_isWindows && isOnDrive(inSource))
        native.erase(0, 1);
    else if (m_isWindows && matchesGlob("/mnt/[a-z]/*", inSource)) // a drive as WSL shows it
        native.replace(0, 6, {static_cast<char>(std::toupper(inSource[5])), ':'});
    else if (m_isWindows && isInside(inSource, maskedHome))
        native.replace(0, maskedHome.size(), windowsHome);
    else
        return native;
    return replaceAll(native, "/", "\\");
}

std::string Shell::line(const Strings& words) const
{
    // PowerShell takes a command that starts with a quote for a string. Quotes that open later fail in cmd, since a
    // venv's python.exe then ends its own name at the first space. Both shells can go to the program's folder.
    if (m_isWindows && !words.empty() && matchesGlob("?:?*", words[0]) && windowsWord(words[0]) != words[0]) {
        const auto slash = words[0].find_last_of("\\/");
        if (slash != std::string::npos) {
            auto inFolder = words;
            inFolder[0] = ".\\" + words[0].substr(slash + 1);
            return inTurn({line({"pushd", words[0].substr(0, slash)}), line(inFolder), "popd"});
        }
    }
    Strings quoted;
    for (const auto& word : words) {
        auto safe = m_isWindows ? windowsWord(word) : shellWord(word);
        if (!safe)
            return {};
        quoted.push_back(*std::move(safe));
    }
    return join(quoted, " ");
}

// Windows PowerShell has no &&, so there each command gets a line.
std::string Shell::inTurn(const Strings& commands) const
{
    return std::ranges::contains(commands, "") ? "" : join(commands, m_isWindows ? "\n" : " && ");
}

} // namespace ldscope
