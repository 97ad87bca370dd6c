#pragma once

#include "core/diagnosis/rule_context.h"
#include "core/environment/requirements.h"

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
void addCommand(Finding& finding, std::string command); // unless it is empty

// "torchvision 0.16.1 requires pytorch >=2.1.0,<2.2.0a0, but 2.5.1 is installed."
std::string describeViolation(const Environment& environment, PackageId package, const Requirement& requirement);
// The fix for a package that was built against another build of `provider`, with any violated range as evidence.
void proposeMatchingBuilds(const RuleContext& context, Finding& finding, PackageId package, PackageId provider);
// The fix for a file that was built for another platform, and how much that matters.
void proposeNativeBuild(const RuleContext& context, Finding& finding, const FailureGroup& group, BinaryId file);

} // namespace ldscope
