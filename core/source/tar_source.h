#pragma once

#include "core/base/job.h"
#include "core/source/source.h"

namespace ldscope {

// The tree inside a tar archive, plain or packed with bzip2 or zstd. Such a stream can only be read from its start, so
// it is unpacked once, into a scratch file that lives as long as the tree. An archive that is damaged, escapes its root
// or passes ZipLimits is refused as a whole. Errors start with `label`.
Result<SourcePtr> openTar(const File& file, const std::string& label, const Job& job = {});

} // namespace ldscope
