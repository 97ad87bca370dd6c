#pragma once

#include "core/environment/target.h"

// Opens a .ldscope file as a Target. core/snapshot writes them.
namespace ldscope {

// By its first bytes, so also true of a damaged or a newer one.
bool isSnapshot(const File& file);
// `label` names the file in titles and errors. Target::variables are the recorded ones: apply --env on top,
// but not the caller's own.
Result<Target> openSnapshot(const File& file, std::string label);

} // namespace ldscope
