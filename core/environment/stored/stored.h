#pragma once

#include "core/environment/target.h"

// Opens a file that holds another machine's environment as a Target: a snapshot, which core/snapshot writes, or a pack.
namespace ldscope {

// By its first bytes, so also true of a damaged or a newer one.
bool isSnapshot(const File& file);
// `label` names the file in titles and errors. Target::variables are the recorded ones: apply --env on top,
// but not the caller's own.
Result<Target> openSnapshot(const File& file, std::string label);

// The environment inside a zip that packaging/ldscope_pack.py wrote. `label` names it in titles and errors.
Result<Target> openPacked(const SourcePtr& holder, const std::string& realPath, const std::string& label,
                          const Job& job);

} // namespace ldscope
