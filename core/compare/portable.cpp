#include "core/compare/portable.h"

#include "core/base/home_mask.h"
#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/layout.h"

#include <re2/re2.h>

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::string_view siteMask = "$SITE";
constexpr std::string_view prefixMask = "$PREFIX";
constexpr std::string_view pythonMask = "$PYTHON";

// The prefix of lib/python3.11/site-packages or Lib/site-packages.
std::string_view prefixOfSite(std::string_view site)
{
    const auto above = parentPath(site);
    if (!pythonVersionIn(fileName(above)).empty())
        return parentPath(parentPath(above));
    return fileName(above) == "Lib" ? parentPath(above) : "";
}

} // namespace

PortablePaths::PortablePaths(const Environment& environment)
    : m_listSeparator(environment.platform.traits().listSeparator)
{
    const auto add = [this](std::string_view folder, std::string_view mask) {
        // These hold the system's libraries too, which are in the same place on the other side.
        if (folder.size() <= 1 || folder == "/usr" || folder == "/usr/local")
            return;
        m_meanings.emplace_back(mask, folder);
        m_folders.emplace_back(folder, mask);
    };
    for (const auto& site : environment.sitePackages)
        if (isInside(site, environment.root))
            add(site, siteMask);
    for (const auto& site : environment.sitePackages)
        add(site, siteMask);
    add(environment.root, prefixMask);
    for (const auto& site : environment.sitePackages)
        add(prefixOfSite(site), prefixMask);
    if (environment.interpreter)
        add(environment.interpreter->basePrefix, pythonMask);
    add(environment.home, "~");
    std::ranges::stable_sort(m_folders, std::greater<>(), [](const auto& folder) { return folder.first.size(); });
}

std::string PortablePaths::portable(std::string_view text) const
{
    std::string masked(text);
    for (const auto& [folder, mask] : m_folders)
        if (masked.contains(folder) || masked.contains('\\'))
            masked = maskHome(masked, folder, mask);
    return masked;
}

std::string PortablePaths::folderOf(std::string_view path) const
{
    // A conda prefix holds the Python that a venv has elsewhere.
    const auto folder = replaceAll(portable(parentPath(path)), pythonMask, prefixMask);
    Strings parts;
    for (const auto part : split(folder, '/'))
        parts.emplace_back(pythonVersionIn(part).empty() ? part : "python3");
    return join(parts, "/");
}

std::string PortablePaths::adopt(std::string_view text, const PortablePaths& other) const
{
    const auto masked = other.portable(text);
    Strings entries;
    for (const auto entry : split(masked, m_listSeparator)) {
        const auto unmask = [&](const PortablePaths& side) -> std::optional<std::string> {
            for (const auto& [mask, folder] : side.m_meanings)
                if (isInside(entry, mask))
                    return folder + std::string(entry.substr(mask.size()));
            return std::nullopt;
        };
        entries.push_back(unmask(*this).or_else([&] { return unmask(other); }).value_or(std::string(entry)));
    }
    return join(entries, {&m_listSeparator, 1});
}

std::string libraryFamily(std::string_view name)
{
    static const RE2 hashOrVersion(R"(\d+|[0-9a-f]{8,})");
    const auto lower = lowercase(fileName(name));
    const auto parts = split(stemOf(lower), '-');
    std::string family(parts.front());
    for (std::size_t i = 1; i < parts.size(); ++i)
        if (!RE2::FullMatch(parts[i], hashOrVersion))
            family.append("-").append(parts[i]);
    if (matchesGlob("python3[0-9]*", family))
        return "python3";
    return family.empty() ? lower : family;
}

std::string libraryFamily(const BinaryResult& file)
{
    // A library's soname is the better name: ld-2.31.so has ld-linux-x86-64.so.2. An extension module's soname is
    // whatever its build left there.
    const bool bySoname = file.role == Role::Library && !file.facts->soname.empty();
    return libraryFamily(bySoname ? file.facts->soname : file.path);
}

} // namespace ldscope
