#pragma once

#include "core/environment/target.h"
#include "core/source/overlay_source.h"

// Wheels and conda packages, installed over an environment in memory. Nothing is written.
namespace ldscope {

struct OpenPackage {
    Package metadata; // its name, version and requirements
    // Its files where its installer would put them, with the records that the installer would leave.
    std::function<std::vector<Mount>(const std::string& prefix, const std::string& sitePackages)> layOut;
};

// The folder that the environment's installer puts Python packages into. Empty if it has none.
std::string ownSitePackages(const Environment& environment);

// As an install with --no-deps and --force-reinstall would leave the target, whose reading is `environment`. Of two
// packages with one name the later wins. The packages of `removed` are uninstalled too.
Result<Target> installInto(Target target, const Environment& environment, const std::vector<OpenPackage>& packages,
                           const std::vector<PackageId>& removed = {});

} // namespace ldscope
