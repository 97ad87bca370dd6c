#include "core/environment/file_names.h"

#include "core/base/text.h"

#include <algorithm>
#include <cctype>

namespace ldscope {
namespace {

bool hasEnding(std::string_view name, std::string_view ending)
{
    return name.size() > ending.size() && name[name.size() - ending.size()] == '.'
        && equalIgnoringCase(name.substr(name.size() - ending.size()), ending);
}

} // namespace

bool isLibraryName(std::string_view name)
{
    if (name.ends_with(".py"))
        return false;
    if (name.ends_with(".so") || name.ends_with(".dylib") || hasEnding(name, ".dll") || hasEnding(name, ".pyd"))
        return true;
    const auto so = name.rfind(".so.");
    if (so == std::string_view::npos)
        return false;
    const auto isVersionPart = [](std::string_view part) {
        return !part.empty() && part.front() >= '0' && part.front() <= '9';
    };
    return std::ranges::all_of(split(name.substr(so + 4), '.'), isVersionPart);
}

bool isBinaryName(std::string_view name)
{
    return isLibraryName(name) || name.ends_with(".a") || hasEnding(name, ".exe") || hasEnding(name, ".lib");
}

bool hasAbiTag(std::string_view name)
{
    return name.contains(".cpython-") || name.contains(".abi3") || name.contains(".pypy")
        || (name.contains(".cp3") && hasEnding(name, ".pyd"));
}

std::string_view stemOf(std::string_view name)
{
    return name.substr(0, name.find('.'));
}

bool isIdentifier(std::string_view name)
{
    const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
    return !name.empty() && std::ranges::all_of(name, allowed);
}

} // namespace ldscope
