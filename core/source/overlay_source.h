#pragma once

#include "core/source/source.h"

namespace ldscope {

// A file, link or folder of one tree, shown at a place in another. No parent of either path is a link.
struct Mount {
    std::string at;
    SourcePtr source;
    std::string from = "/";
};

Mount mountBytes(std::string at, std::string bytes); // a file that exists only in memory
Mount mountLink(std::string at, std::string target);

// `base`, which may be null, without the files and folders in `hidden`, and then with `mounts` laid over it.
// Folders merge, as when files are copied in: to replace one, hide it too. A later mount wins over an earlier
// one, and a mount's missing parents appear.
SourcePtr overlay(SourcePtr base, std::vector<Mount> mounts, const Strings& hidden = {});

} // namespace ldscope
