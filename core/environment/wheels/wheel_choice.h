#pragma once

#include "core/environment/wheels/wheel_file.h"

namespace ldscope {

// Wheels that can be installed together, and what they would be installed on.
struct WheelChoice {
    std::vector<WheelFile> wheels;
    std::optional<Platform> platform;       // nothing where all are tagged "any"
    std::optional<Interpreter> interpreter; // only its version; nothing where no tag gives one
};

// Takes one wheel for each project, as pip does from a folder: the newest that fits. A platform or interpreter
// that `offered` lacks is the oldest that the tags allow, or among several Pythons the newest. Fails if the
// wheels have no platform in common and none was given.
Result<WheelChoice> chooseWheels(WheelChoice offered);

} // namespace ldscope
