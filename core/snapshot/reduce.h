#pragma once

#include "core/environment/environment.h"
#include "core/snapshot/mask.h"

// The only files whose text gets into a snapshot are kinds of metadata that are named here, and each is cut
// down to the fields that bear on loading. Descriptions, code, download addresses and their tokens stay behind.
namespace ldscope::snapshot {

struct Reduction {
    const Environment& environment;
    const Mask& mask;
    const std::string& path;
    const std::string& text;
};
using Reducer = std::string (*)(const Reduction&);

// Null for a file that is no such metadata. The result has the home folder masked.
Reducer reducerFor(std::string_view path);

} // namespace ldscope::snapshot
