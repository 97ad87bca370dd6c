#pragma once

#include "core/environment/environment.h"

namespace ldscope {

// What a wheel says that it runs on. Each part may hold several tags, as in "py2.py3".
struct WheelTags {
    Strings python;
    Strings abi;
    Strings platform;
};

struct WheelName {
    std::string distribution;
    std::string version;
    WheelTags tags;
};

std::optional<WheelName> parseWheelName(std::string_view name); // "numpy-2.1.0-cp311-cp311-win_amd64.whl"
WheelTags parseWheelTags(const Strings& lines);                 // the values of a WHEEL file's Tag lines

// What one platform tag promises.
struct PlatformTag {
    Platform platform;             // with the oldest glibc, musl or macOS, the first CPU, and no system files
    std::vector<Machine> machines; // more than one for macOS's universal tags
    bool anyLibc = false;          // a plain linux_* tag names no C library

    bool allows(const Platform& target) const; // where the target's version is unknown, any will do
};

// Nothing for "any", and for a tag that ldscope does not know.
std::optional<PlatformTag> parsePlatformTag(std::string_view tag);

// The tags of the wheels that run on a platform, newest first, but for those that pip derives from the others. Where
// the system's version is unknown, a recent one is assumed.
Strings platformTagsOf(const Platform& platform);

// Whether pip would take a wheel with these tags.
bool fitsPlatform(const WheelTags& tags, const Platform& target);
bool fitsPython(const WheelTags& tags, int minor, bool freeThreaded);

} // namespace ldscope
