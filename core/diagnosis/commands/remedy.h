#pragma once

#include "core/diagnosis/commands/installer_commands.h"

// The cures that advice can name without asking an index, so no version number in one is invented. Each gives commands
// to run in turn, or none where no command would work.
namespace ldscope {

// Each from where it came.
Strings reinstallCommands(const Environment& environment, const std::vector<PackageId>& packages);

// Lets the installer choose a release in `relation` to the installed one, ">" or "!=". It goes by metadata alone, so
// `held`, and any framework that the packages require, are pinned.
Strings otherReleaseCommands(const Environment& environment, const std::vector<PackageId>& packages,
                             std::string_view relation, std::vector<PackageId> held);

// `specifications` are as the installer of `like` takes them, or else the environment's: "torch==2.1.0".
Strings requirementCommands(const Environment& environment, PackageId like, const Strings& specifications);

// Whether an index may be asked for other releases of it.
bool isFromIndex(const Environment& environment, const Package& package);

// What else the user must know or do when these packages are changed. With the packages' ranges, it says what to write
// into a list of requirements.
Strings notesOnChanging(const Environment& environment, const std::vector<Install>& packages, bool toOtherReleases);

} // namespace ldscope
