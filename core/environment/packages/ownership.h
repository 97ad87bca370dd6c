#pragma once

#include "core/environment/environment.h"

namespace ldscope {

// Which package each binary belongs to.
class Ownership {
public:
    explicit Ownership(const Environment& environment);

    // The packages whose manifests list the file. More than one means that one overwrote the other's.
    std::vector<PackageId> listedBy(std::string_view realPath) const;
    // The last of those; else the package in whose folder the file lies.
    PackageId ownerOf(std::string_view realPath) const;
    void add(const std::string& realPath, PackageId package);

private:
    PackageId folderOwner(std::string_view realPath) const;

    const Environment& m_environment;
    StringMap<std::vector<PackageId>> m_listed;
    StringMap<std::vector<PackageId>> m_byTopLevel;
};

} // namespace ldscope
