#pragma once

#include "core/environment/package_files.h"
#include "core/environment/wheels/wheel_tags.h"

// Installs wheels in memory, in the steps that pip takes: find them, choose among them, lay out their files. Nothing is
// written.
namespace ldscope {

// A wheel that has not been opened.
struct WheelFile {
    std::string path; // real
    WheelName name;
};

// The wheel at `path`, or the wheels directly in that folder. Empty for anything else, such as an environment
// or a project in which a wheel happens to lie.
Result<std::vector<WheelFile>> findWheels(const SourcePtr& source, const std::string& path, const Job& job);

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

Result<OpenPackage> openWheel(const SourcePtr& source, const WheelFile& wheel, const Job& job);
// The one package that an installer has put into an empty prefix.
Result<OpenPackage> openInstalledWheel(const SourcePtr& source, const std::string& prefix);

// Into an empty site-packages folder. `target` is where they were found; its platform, if any, overrules their
// tags. With `onSystem` its other files stay, as the system that the wheels would run on.
Result<Target> installAlone(Target target, std::vector<WheelFile> wheels, bool onSystem, const Job& job);

} // namespace ldscope
