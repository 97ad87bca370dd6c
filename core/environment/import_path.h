#pragma once

#include "core/environment/environment.h"

namespace ldscope {

Strings pythonPathFolders(const Environment& environment); // those that exist, as real paths
// Appends one of them to the import path, and has its packages and modules scanned.
void addPythonPathFolder(Environment& environment, const std::string& folder);
// Appends a site folder to the import path as Python's site module does, with what its .pth files add.
// Returns the folders that those and editable installs brought in.
Strings addSiteFolder(Environment& environment, const std::string& folder);
// The module that a line of a .pth file imports at start-up, if that is all that the line does.
std::string_view startupImportOf(std::string_view line);

} // namespace ldscope
