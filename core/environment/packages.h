#pragma once

#include "core/base/job.h"
#include "core/environment/installed_files.h"

namespace ldscope {

// conda-meta/*.json. A record that cannot be read goes to `unreadable`.
std::vector<Package> readCondaPackages(Environment& environment, const std::string& prefix, const Job& job);
std::vector<InstalledFile> condaFiles(const Source& source, const Package& package);
// Those with this file name and a recorded hash or size, found without parsing the whole record.
std::vector<InstalledFile> condaFilesNamed(const Source& source, const Package& package, std::string_view name);

// Adds each .dist-info and .egg-info on the import path, to the conda package that installed it if there is one.
void readDistributions(Environment& environment, const Job& job);
std::vector<InstalledFile> recordedFiles(const Source& source, const Package& package);

// The name that a file in site-packages makes importable, given its path from there; or nothing.
std::string_view topLevelName(std::string_view relativePath);

// Finds the system packages that own these files and adds them to the environment.
StringMap<PackageId> findDpkgOwners(Environment& environment, const Strings& realPaths);

} // namespace ldscope
