#include "core/environment/packages/ownership.h"

#include "core/base/paths.h"

#include <algorithm>

namespace ldscope {

Ownership::Ownership(const Environment& environment)
    : m_environment(environment)
{
    for (std::size_t i = 0; i < environment.packages.size(); ++i) {
        const auto& package = environment.packages[i];
        std::string_view folder;
        std::string realFolder;
        // Only the folder is resolved: a package that installs a link does not own the file that it points to.
        for (const auto& path : package.nativeFiles) {
            if (std::exchange(folder, parentPath(path)) != parentPath(path))
                realFolder = environment.source->realPath(folder).value_or(std::string(folder));
            add(joinPath(realFolder, fileName(path)), static_cast<PackageId>(i));
        }
        for (const auto& name : package.topLevel)
            m_byTopLevel[name].push_back(static_cast<PackageId>(i));
    }
}

void Ownership::add(const std::string& realPath, PackageId package)
{
    if (auto& owners = m_listed[realPath]; !std::ranges::contains(owners, package))
        owners.push_back(package);
}

std::vector<PackageId> Ownership::listedBy(std::string_view realPath) const
{
    const auto found = m_listed.find(realPath);
    return found == m_listed.end() ? std::vector<PackageId>{} : found->second;
}

PackageId Ownership::ownerOf(std::string_view realPath) const
{
    const auto found = m_listed.find(realPath);
    return found == m_listed.end() ? folderOwner(realPath) : found->second.back();
}

PackageId Ownership::folderOwner(std::string_view realPath) const
{
    const auto soleOwner = [&](std::string_view topLevel, std::string_view site) {
        const auto found = m_byTopLevel.find(topLevel);
        if (found == m_byTopLevel.end())
            return PackageId::None;
        auto owners = found->second;
        std::erase_if(owners, [&](PackageId id) {
            const auto& package = m_environment.package(id);
            return !site.empty() && package.editableRoot.empty() && !package.distributionPath.empty()
                && !isInside(package.distributionPath, site);
        });
        return owners.size() == 1 ? owners.front() : PackageId::None;
    };
    for (const auto& site : m_environment.sitePackages) {
        if (isInside(realPath, site)) {
            const auto inside = relativeTo(realPath, site);
            return soleOwner(inside.substr(0, inside.find_first_of("/.")), site);
        }
    }
    for (const auto& [name, folder] : m_environment.editableModules)
        if (isInside(realPath, folder))
            return soleOwner(name, {});
    const auto& packages = m_environment.packages;
    const auto editable = std::ranges::find_if(packages, [&](const Package& package) {
        // An environment often lies inside the project that is installed into it.
        return !package.editableRoot.empty() && isInside(realPath, package.editableRoot)
            && (!isInside(realPath, m_environment.root) || isInside(package.editableRoot, m_environment.root));
    });
    return editable == packages.end() ? PackageId::None : static_cast<PackageId>(editable - packages.begin());
}

} // namespace ldscope
