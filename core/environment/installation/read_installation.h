#pragma once

#include "core/environment/target.h"

namespace ldscope {

Installation readInstallation(const Target& target, const Environment& environment);

// Where a Python package lies, which decides the options that replace it there.
enum class Place : std::uint8_t {
    Environment,
    UserSite,     // pip install --user
    TargetFolder, // pip install --target
    System,       // the system's package manager owns it
};
Place placeOf(const Environment& environment, const Package& package);
// Whether the whole target is a folder of packages with no Python of its own.
bool isTargetFolder(const Environment& environment);

// The part of conda-meta/history that readInstallation() uses, as a file of the same form.
std::string condaHistoryInBrief(std::string_view history);

} // namespace ldscope
