#include "core/environment/installation/read_installation.h"

#include "core/base/paths.h"
#include "core/environment/installation/projects.h"
#include "core/environment/installation/requirement_lists.h"
#include "core/environment/windows_paths.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace ldscope {
namespace {

// The program of the last command. conda also records itself as conda-script.py and as conda/__main__.py.
std::string programInHistory(std::string_view history)
{
    static const RE2 command(
        R"((?i)# cmd: ((?:.*?[/\\])??(?:micromamba|mamba|conda)(?:\.exe|-script\.py|-env|-env-script\.py|[/\\]__main__\.py)?)(?: .*)?)",
        RE2::Latin1);
    std::string program;
    for (const auto line : lines(history))
        if (line.starts_with("# cmd: "))
            RE2::FullMatch(line, command, &program);
    return program;
}

// By its name, unless it lies where a shell would not look for it.
std::string condaToolOf(const Environment& environment)
{
    const auto& source = *environment.source;
    const auto history = source.readText(joinPath(environment.root, "conda-meta/history")).value_or("");
    auto path = fromWindowsPath(programInHistory(history));
    const auto leaf = lowercase(fileName(path.ends_with("__main__.py") ? parentPath(path) : path));
    const auto* name = leaf.starts_with("micromamba") ? "micromamba" : leaf.starts_with("mamba") ? "mamba" : "conda";
    const bool isUsual = std::ranges::contains(std::array{"/usr/bin", "/usr/local/bin"}, parentPath(path));
    return path.starts_with('/') && fileName(path) == name && !isUsual && source.isFile(path) ? path : name;
}

SystemInstaller systemInstallerOf(const Environment& environment)
{
    using enum SystemInstaller;
    const auto& source = *environment.source;
    if (environment.platform.os != Os::Linux)
        return environment.platform.os == Os::MacOs ? Homebrew : Unknown;
    if (source.isFile("/var/lib/dpkg/status"))
        return Apt;
    if (source.isDirectory("/var/lib/rpm") || source.isDirectory("/usr/lib/sysimage/rpm"))
        return source.isFile("/usr/bin/yum") && !source.isFile("/usr/bin/dnf") ? Yum : Dnf;
    if (source.isDirectory("/etc/apk"))
        return Apk;
    return source.isDirectory("/var/lib/pacman") ? Pacman : Unknown;
}

bool standardLibraryHas(const Environment& environment, std::string_view name)
{
    return std::ranges::any_of(environment.importPath, [&](const std::string& folder) {
        return environment.interpreter && isInside(folder, environment.interpreter->basePrefix)
            && environment.source->isFile(joinPath(folder, name));
    });
}

bool wasMadeByUv(const Environment& environment)
{
    const auto config = environment.source->readText(joinPath(environment.root, "pyvenv.cfg")).value_or("");
    return std::ranges::any_of(lines(config), [](std::string_view line) { return line.starts_with("uv ="); });
}

} // namespace

std::string_view nameOf(Project::Tool tool)
{
    static constexpr std::array names{"uv", "poetry", "pdm", "pixi"};
    return names.at(std::to_underlying(tool));
}

std::string condaHistoryInBrief(std::string_view history)
{
    return "# cmd: " + programInHistory(history) + "\n";
}

Installation readInstallation(const Target& target, const Environment& environment)
{
    const auto& source = *environment.source;
    const auto& packages = environment.packages;
    Installation found{.project = findProject(environment),
                       .listed = findListedRequirements(environment),
                       .condaTool = environment.kind == TargetKind::Conda ? condaToolOf(environment) : "",
                       .isInMemory = target.wheels,
                       .hasPip = environment.findPackage("pip") != PackageId::None,
                       // Only Linux distributions take it out, and a pack from elsewhere may not show it.
                       .hasEnsurepip = environment.platform.os != Os::Linux
                           || standardLibraryHas(environment, "ensurepip/__init__.py"),
                       .externallyManaged = environment.kind == TargetKind::Python
                           && standardLibraryHas(environment, "EXTERNALLY-MANAGED"),
                       .system = systemInstallerOf(environment),
                       .hasSudo = source.isFile("/usr/bin/sudo"),
                       .isAdministrator = target.isAdministrator};
    found.hasPackageLists = found.system == SystemInstaller::Apt && source.isFile("/var/cache/apt/pkgcache.bin");
    const auto byUv = std::ranges::count(packages, Installer::Uv, &Package::installer);
    found.usesUv = found.hasPip ? byUv > std::ranges::count(packages, Installer::Pip, &Package::installer)
                                : byUv > 0 || wasMadeByUv(environment);
    return found;
}

bool isTargetFolder(const Environment& environment)
{
    return environment.kind == TargetKind::SitePackages
        && (!environment.interpreter || environment.interpreter->path.empty());
}

Place placeOf(const Environment& environment, const Package& package)
{
    const std::string folder(parentPath(package.distributionPath));
    if (package.installer == Installer::Dpkg || folder == "/usr/lib/python3/dist-packages"
        || std::ranges::contains(std::array{"debian", "dpkg", "rpm", "brew"}, package.installedBy))
        return Place::System;
    if (package.distributionPath.empty() || !package.editableRoot.empty() || environment.kind == TargetKind::Wheels)
        return Place::Environment;
    if (isTargetFolder(environment) || !std::ranges::contains(environment.sitePackages, folder))
        return Place::TargetFolder;
    const auto isUsers = [&](const char* below) { return isInside(folder, joinPath(environment.home, below)); };
    const bool isOwn = isInside(folder, environment.root) || environment.home.empty();
    return !isOwn && std::ranges::any_of(std::array{".local/lib", "Library/Python", "AppData/Roaming/Python"}, isUsers)
        ? Place::UserSite
        : Place::Environment;
}

} // namespace ldscope
