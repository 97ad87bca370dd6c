#pragma once

#include "core/environment/environment.h"

// An editable install may leave a module in site-packages that tells Python's import system where the package's parts
// lie. Those of setuptools, scikit-build-core and meson-python are generated, so their settings can be read as data.
namespace ldscope {

bool isEditableFinder(std::string_view name);
// The statements of a finder that say where things are, one a line. The rest is the same in every install.
std::string finderSettings(std::string_view code);
// Adds the finder's modules to the environment, and returns the folders that hold them.
Strings addEditableModules(Environment& environment, const std::string& siteFolder, std::string_view code);

} // namespace ldscope
