#pragma once

#include "core/environment/target.h"
#include "core/environment/wheels/wheel_file.h"

// Installs wheels in memory. Nothing is written.
namespace ldscope {

// Into an empty site-packages folder. `target` is where they were found; its platform, if any, overrules their
// tags. With `onSystem` its other files stay, as the system that the wheels would run on.
Result<Target> installAlone(Target target, std::vector<WheelFile> wheels, bool onSystem, const Job& job);

// Into the target's environment, as `pip install --no-deps --force-reinstall` would. The wheels lie in
// `source`. Each item is one wheel, or a folder's wheels to choose from.
Result<Target> installInto(Target target, const SourcePtr& source, const std::vector<std::vector<WheelFile>>& items,
                           const Job& job);

} // namespace ldscope
