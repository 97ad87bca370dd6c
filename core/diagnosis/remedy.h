#pragma once

#include "core/environment/environment.h"

// Commands for the installer that owns a package, aimed at this environment. Each is empty where no
// installer is known, and no version number in one is invented.
namespace ldscope {

std::string reinstallCommand(const Environment& environment, PackageId package);
std::string upgradeCommand(const Environment& environment, const std::vector<PackageId>& packages);
std::string rebuildCommand(const Environment& environment, PackageId package); // from source, against what is installed
// `specifications` are as `like`'s installer takes them: "torch==2.1.0", "pytorch >=2.1,<2.2".
std::string installCommand(const Environment& environment, PackageId like, const Strings& specifications);
// Up to the packages' names: "conda install --prefix /env --no-deps".
std::string installPrefix(const Environment& environment, Installer installer, std::string_view options);

} // namespace ldscope
