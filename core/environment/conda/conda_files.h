#pragma once

#include "core/environment/package_files.h"

// conda's packages as files: NAME-VERSION-BUILD.conda, a zip of two tar archives, and the older .tar.bz2. Both hold the
// files as they lie in a prefix, and their own description under info/.
namespace ldscope {

struct CondaFile {
    std::string path; // real
    Package name;     // the name, version and build that the file's name gives
};

// The package at `path`, or the packages directly in that folder. Empty for anything else.
std::vector<CondaFile> findCondaFiles(const Source& source, const std::string& path);
// One for each name.
std::vector<CondaFile> newestCondaFiles(std::vector<CondaFile> files);

// An archive, or a folder that one was unpacked into.
Result<OpenPackage> openCondaPackage(const SourcePtr& source, const std::string& realPath, const Job& job);

// Into an empty prefix. `target` is where they were found. With `onSystem` its other files stay, as the system.
Result<Target> installAlone(const Target& target, const std::vector<CondaFile>& files, bool onSystem, const Job& job);

std::string condaSubdir(const Platform& platform); // "linux-64", "osx-arm64"

} // namespace ldscope
