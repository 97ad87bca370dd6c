#pragma once

#include "core/environment/environment.h"

namespace ldscope {

struct FoundEnvironment {
    std::string name; // unique; works as a target
    std::string kind; // "venv", "conda", "pyenv", "system", …
    std::string path;
    std::string python; // its version, or empty
    bool active = false;
};

// The environments of this machine, from where their managers keep them. Nothing is run.
std::vector<FoundEnvironment> findEnvironments(const Variables& caller);

} // namespace ldscope
