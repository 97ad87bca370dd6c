#pragma once

#include "core/environment/environment.h"

// Reads the TOML files of projects: manifests and locks.
namespace ldscope {

// The uv, Poetry, PDM or pixi project whose environment this is.
std::optional<Project> findProject(const Environment& environment);

struct Locked {
    Strings versions;  // more than one if they differ by platform or Python
    std::string index; // where it comes from, if the lock says
};
// By normalised name. Empty for pixi's lock, whose environment is always as locked.
StringMap<Locked> readLock(const Source& source, const Project& project);
// PDM's lock names no index, so these are from its manifest.
Strings pdmIndexes(const Source& source, const Project& project);

// What must be installed to build the project in `folder` without isolation. Nothing if it does not say.
std::optional<Strings> buildRequirements(const Source& source, const std::string& folder);

// A manifest with only what this file reads, and no addresses.
std::string manifestInBrief(std::string_view text);

} // namespace ldscope
