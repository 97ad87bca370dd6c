#pragma once

#include "core/environment/environment.h"

namespace ldscope {

// Writes commands for the shell of a target's user: a POSIX shell, or on Windows what both cmd and PowerShell accept.
class Shell {
public:
    explicit Shell(const Environment& environment);

    bool isWindows() const { return m_isWindows; }
    // A path of the target as its own system spells it: C:\env for /C:/env.
    std::string path(std::string_view inSource) const;
    // Quotes each word as it needs. Empty if a word cannot be made safe.
    std::string line(const Strings& words) const;
    // One text to paste, which runs the commands in turn. Empty if one of them is.
    std::string inTurn(const Strings& commands) const;

private:
    bool m_isWindows;
};

} // namespace ldscope
