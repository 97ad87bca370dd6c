#include "core/environment/package_files.h"

#include "core/base/paths.h"
#include "core/environment/installation/read_installation.h"
#include "core/environment/packages/packages.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace ldscope {
namespace {

// What an uninstall removes: the files on record, and the folders below `top` that this leaves with only bytecode.
Strings uninstall(const Environment& environment, const Package& package, const std::string& top)
{
    const auto& source = *environment.source;
    std::set<std::string> gone;
    std::set<std::string, std::greater<>> folders; // children before their parents
    for (const auto& file : installedFiles(environment, package)) {
        const auto folder = source.realPath(parentPath(file.path));
        // pip knows nothing of what a conda package put outside site-packages.
        if (!folder || (package.installer == Installer::Conda && !isInside(*folder, top)))
            continue;
        gone.insert(joinPath(*folder, fileName(file.path)));
        for (std::string_view path = *folder; isInside(parentPath(path), top) && path != top; path = parentPath(path))
            folders.emplace(path);
    }
    gone.insert({package.distributionPath, package.metadataPath});
    gone.erase("");
    for (const auto& folder : folders) {
        const auto isGone = [&](const Entry& entry) {
            return entry.name == "__pycache__" || gone.contains(joinPath(folder, entry.name));
        };
        if (std::ranges::all_of(source.entries(folder), isGone))
            gone.insert(folder);
    }
    return {gone.begin(), gone.end()};
}

// A copy that lies elsewhere on sys.path is not pip's to remove. The new one shadows it.
bool replaces(const Package& incoming, const Package& present, const std::string& sitePackages)
{
    if (incoming.installer == Installer::Conda)
        return present.installer == Installer::Conda && present.name == incoming.name;
    return normalPackageName(present.distribution) == normalPackageName(incoming.name)
        && isInside(present.distributionPath, sitePackages);
}

// A package that was installed with --user or --target is replaced where it is.
std::string siteFor(const Environment& environment, const Package& incoming)
{
    const auto present = environment.findPackage(incoming.name, false);
    if (incoming.installer == Installer::Conda || present == PackageId::None)
        return ownSitePackages(environment);
    const auto place = placeOf(environment, environment.package(present));
    return place == Place::UserSite || place == Place::TargetFolder
        ? std::string(parentPath(environment.package(present).distributionPath))
        : ownSitePackages(environment);
}

} // namespace

std::string ownSitePackages(const Environment& environment)
{
    const auto& folders = environment.sitePackages;
    const auto own =
        std::ranges::find_if(folders, [&](const std::string& folder) { return isInside(folder, environment.root); });
    return own != folders.end() ? *own : folders.empty() ? "" : folders.front();
}

Result<Target> installInto(Target target, const Environment& environment, const std::vector<OpenPackage>& packages,
                           const std::vector<PackageId>& removed)
{
    std::vector<Mount> mounts;
    Strings hidden;
    Strings labels;
    std::set<std::pair<Installer, std::string>> seen;
    for (const auto& [incoming, layOut] : packages | std::views::reverse) {
        if (!seen.emplace(incoming.installer, normalPackageName(incoming.name)).second)
            continue;
        const bool isConda = incoming.installer == Installer::Conda;
        const auto site = siteFor(environment, incoming);
        if (isConda ? environment.kind != TargetKind::Conda : site.empty())
            return fail(Error::Kind::Invalid,
                        fmt::format("{} cannot be installed into {}, which {}", incoming.label(), target.label,
                                    isConda ? "is no conda environment" : "has no site-packages folder"));
        for (const auto& present : environment.packages)
            if (replaces(incoming, present, site))
                std::ranges::move(uninstall(environment, present, isConda ? environment.root : site),
                                  std::back_inserter(hidden));
        const auto own = layOut(environment.root, site);
        mounts.insert(mounts.begin(), own.begin(), own.end());
        labels.insert(labels.begin(), incoming.label());
    }
    for (const auto id : removed)
        std::ranges::move(uninstall(environment, environment.package(id), environment.root),
                          std::back_inserter(hidden));
    target.source = overlay(target.source, std::move(mounts), hidden);
    target.label += " with " + listInWords(labels);
    target.isLocal = false;
    return target;
}

} // namespace ldscope
