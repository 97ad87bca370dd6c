#pragma once

#include "core/environment/environment.h"

// The command lines of pip, uv, conda, the project tools and the systems' package managers, aimed at one environment.
// Each function gives commands to run in turn, or none where no command would work.
namespace ldscope {

struct Install {
    std::string name;
    std::string range; // all that follows the name: "==1.0", "=1.0=py311_0", " @ git+…"
    bool conda = false;
    std::string channel;
    std::string file;     // a package on the user's disk, to take in place of asking an index
    std::string wheelTag; // the platform tag of the wheel that is meant, if known
};
Install exactly(const Package& package); // that very release, and for conda that build, from its channel
const Package* presentPackage(const Environment& environment, const Install& package); // null if it is not installed

enum class InstallMode : std::uint8_t {
    Resolve, // with whatever they require
    Only,    // these and no others
    Again,   // the same, even if they are installed
};
Strings installCommands(const Environment& environment, const std::vector<Install>& packages, InstallMode mode);
Strings removeCommands(const Environment& environment, const std::vector<Install>& packages);
// Puts the project's manifest back as it is now, after commands have added or pinned these packages.
Strings redeclareCommands(const Environment& environment, const std::vector<Install>& packages);

// pip or uv, past any project tool, with the options that put a package where `like` is. `like` may be null.
Strings pipInstallCommands(const Environment& environment, const Package* like, const Strings& arguments,
                           const Strings& variables = {});

Strings systemInstallCommands(const Environment& environment, const Strings& names);

// What the user has written down for that package in the project's manifest. Null if nothing.
const Declared* declarationOf(const Environment& environment, std::string_view name);

} // namespace ldscope
