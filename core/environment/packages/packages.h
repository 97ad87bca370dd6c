#pragma once

#include "core/base/job.h"
#include "core/environment/environment.h"

// Reads what each installer leaves behind: conda's conda-meta, the .dist-info and .egg-info folders of pip and uv, and
// dpkg's lists. Every package is read for its name, requirements and binaries. The full list of its files, with hashes,
// is large, and is read only on demand.
namespace ldscope {

struct InstalledFile {
    std::string path;   // absolute
    std::string sha256; // lower-case hex as installed; empty when not recorded
    std::optional<std::uint64_t> size;
};

// All that a package's manifest lists: conda-meta for conda's packages, else RECORD. With `name`, only the files
// of that name, which is much faster.
std::vector<InstalledFile> installedFiles(const Environment& environment, const Package& package,
                                          std::string_view name = {});

// conda-meta/*.json. A record that cannot be read goes to `unreadable`.
std::vector<Package> readCondaPackages(Environment& environment, const std::string& prefix, const Job& job);
// With `mentioning`, only the entries of `paths_data` that hold this text, found without parsing the whole record.
std::vector<InstalledFile> condaFiles(const Source& source, const Package& package, std::string_view mentioning = {});

// Adds each .dist-info and .egg-info on the import path, to the conda package that installed it if there is one.
void readDistributions(Environment& environment, const Job& job);

// Only the name, the version and the requirements.
Package readWheelMetadata(const Source& source, const std::string& distInfo);

// Adds the name that a file in site-packages makes importable, if any, given its path from there.
void addTopLevelName(Package& package, std::string_view relativePath);

// Finds the system packages that own these files and adds them to the environment.
StringMap<PackageId> findDpkgOwners(Environment& environment, const Strings& realPaths);

} // namespace ldscope
