
#include "core/base/paths.h"
#include "core/environment/packages/packages.h"
#include "core/environment/platform_detection.h"
#include "core/environment/wheels/wheels.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ldscope {
namespace {

// Laid out as in a real prefix, because search paths such as $ORIGIN/../../.. count on that.
std::string emptySitePackages(const WheelChoice& choice)
{
    if (choice.platform && choice.platform->os == Os::Windows)
        return "/ldscope-wheels/Lib/site-packages";
    return fmt::format("/ldscope-wheels/lib/python{}/site-packages",
                       choice.interpreter ? choice.interpreter->version : "3");
}

// What `pip uninstall` removes: the files on record, and the folders that this leaves with only bytecode.
Strings uninstall(const Environment& environment, const Package& package, const std::string& sitePackages)
{
    const auto& source = *environment.source;
    std::set<std::string> gone;
    std::set<std::string, std::greater<>> folders; // children before their parents
    for (const auto& file : installedFiles(environment, package)) {
        const auto folder = source.realPath(parentPath(file.path));
        // pip knows nothing of what a conda package put outside site-packages.
        if (!folder || (package.installer == Installer::Conda && !isInside(*folder, sitePackages)))
            continue;
        gone.insert(joinPath(*folder, fileName(file.path)));
        for (std::string_view path = *folder; isInside(parentPath(path), sitePackages) && path != sitePackages;
             path = parentPath(path))
            folders.emplace(path);
    }
    gone.insert({package.distributionPath, package.metadataPath});
    for (const auto& folder : folders) {
        const auto isGone = [&](const Entry& entry) {
            return entry.name == "__pycache__" || gone.contains(joinPath(folder, entry.name));
        };
        if (std::ranges::all_of(source.entries(folder), isGone))
            gone.insert(folder);
    }
    return {gone.begin(), gone.end()};
}

} // namespace

Result<Target> installAlone(Target target, std::vector<WheelFile> wheels, bool onSystem, const Job& job)
{
    const auto offered = wheels.size();
    auto choice = chooseWheels({std::move(wheels), target.platform, {}});
    if (!choice)
        return fail(choice.error().kind, fmt::format("{}: {}", target.label, choice.error().message));
    const auto sitePackages = emptySitePackages(*choice);
    auto mounts = layOutWheels(target.source, choice->wheels, sitePackages, job);
    if (!mounts)
        return std::unexpected(mounts.error());

    Target installed{.source = overlay(onSystem ? target.source : nullptr, *std::move(mounts)),
                     .path = sitePackages,
                     .label = target.label,
                     .platform = choice->platform,
                     .wheels = true};
    if (onSystem && installed.platform && !target.platform) {
        installed.platform->hasSystem = true;
        installed.platform->version.clear(); // the system's own files tell
    }
    // Otherwise the system libraries would be assumed, and a wheel for another CPU would pass.
    if (onSystem && installed.platform && installed.platform->os == Os::Linux
        && !detectPlatform(installed, {.source = installed.source}).hasSystem)
        return fail(Error::Kind::Invalid,
                    fmt::format("{}: it is for {}, and the sysroot has no such C library", target.label,
                                describe(*installed.platform)));
    if (const auto& python = choice->interpreter)
        installed.pythonVersion = python->version + (python->freeThreaded ? "t" : "");
    if (choice->wheels.size() < offered) {
        Strings names;
        for (const auto& wheel : choice->wheels)
            names.emplace_back(fileName(wheel.path));
        installed.label += fmt::format(" ({} of its {} wheels: {})", names.size(), offered, listInWords(names));
    }
    return installed;
}

Result<Target> installInto(Target target, const SourcePtr& source, const std::vector<std::vector<WheelFile>>& items,
                           const Job& job)
{
    const auto environment = readEnvironment(target, job);
    if (!environment)
        return std::unexpected(environment.error());
    if (environment->sitePackages.empty())
        return fail(Error::Kind::Invalid,
                    fmt::format("--with: {} has no site-packages folder to install into", target.label));
    const auto own = std::ranges::find_if(
        environment->sitePackages, [&](const std::string& folder) { return isInside(folder, environment->root); });
    const auto& sitePackages = own != environment->sitePackages.end() ? *own : environment->sitePackages.front();

    std::vector<WheelFile> wheels;
    for (const auto& item : items) {
        const auto choice = chooseWheels({item, environment->platform, environment->interpreter});
        if (!choice)
            return std::unexpected(choice.error());
        for (const auto& wheel : choice->wheels) {
            std::erase_if(wheels, [&](const WheelFile& earlier) {
                return normalPackageName(earlier.name.distribution) == normalPackageName(wheel.name.distribution);
            });
            wheels.push_back(wheel);
        }
    }
    auto mounts = layOutWheels(source, wheels, sitePackages, job);
    if (!mounts)
        return std::unexpected(mounts.error());

    Strings removed;
    Strings names;
    for (const auto& wheel : wheels) {
        names.push_back(fmt::format("{} {}", wheel.name.distribution, wheel.name.version));
        // A copy elsewhere on sys.path is not pip's to remove. The new one shadows it.
        for (const auto& package : environment->packages)
            if (normalPackageName(package.distribution) == normalPackageName(wheel.name.distribution)
                && isInside(package.distributionPath, sitePackages))
                std::ranges::move(uninstall(*environment, package, sitePackages), std::back_inserter(removed));
    }
    target.source = overlay(target.source, *std::move(mounts), removed);
    target.label += " with " + listInWords(names);
    return target;
}

} // namespace ldscope
