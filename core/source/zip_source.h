#pragma once

#include "core/base/job.h"
#include "core/source/source.h"

namespace ldscope {

// pip writes a member that is marked as a link as a small file that holds the link's target.
enum class ZipLinks : std::uint8_t { AsFiles, AsLinks };

// The tree inside the zip archive at `realPath` of `holder`, read in place. Every member is checked first, so
// an archive that is damaged, escapes its root or passes ZipLimits is refused as a whole.
Result<SourcePtr> openZip(SourcePtr holder, const std::string& realPath, ZipLinks links, const Job& job = {});

} // namespace ldscope
