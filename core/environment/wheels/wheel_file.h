#pragma once

#include "core/base/job.h"
#include "core/environment/wheels/wheel_tags.h"
#include "core/source/overlay_source.h"

namespace ldscope {

// A wheel that has not been opened.
struct WheelFile {
    std::string path; // real
    WheelName name;
};

// The wheel at `path`, or the wheels directly in that folder. Empty for anything else, such as an environment
// or a project in which a wheel happens to lie.
Result<std::vector<WheelFile>> findWheels(const SourcePtr& source, const std::string& path, const Job& job);

// The wheels' files where pip would put them, with the metadata that pip would leave.
Result<std::vector<Mount>> layOutWheels(const SourcePtr& source, const std::vector<WheelFile>& wheels,
                                        const std::string& sitePackages, const Job& job);

} // namespace ldscope
