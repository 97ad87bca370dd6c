#pragma once

#include "core/environment/environment.h"

namespace ldscope {

struct InstalledFile {
    std::string path;   // absolute
    std::string sha256; // lower-case hex as installed; empty when not recorded
    std::optional<std::uint64_t> size;
};

// All that a package's manifest lists: conda-meta for conda's packages, else RECORD. Read on demand.
std::vector<InstalledFile> installedFiles(const Environment& environment, const Package& package);

} // namespace ldscope
