#include "core/environment/target.h"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace ldscope {

Variables processVariables()
{
    Variables variables;
    for (char* const* entry = environ; *entry != nullptr; ++entry) {
        const std::string_view setting = *entry;
        if (const auto equals = setting.find('='); equals != std::string_view::npos)
            variables.emplace(setting.substr(0, equals), setting.substr(equals + 1));
    }
    return variables;
}

bool isLoaderVariable(std::string_view name)
{
    static constexpr std::array names{"LD_LIBRARY_PATH", "LD_PRELOAD",       "LD_BIND_NOW", "GLIBC_TUNABLES",
                                      "PYTHONPATH",      "PYTHONNOUSERSITE", "CUDA_HOME",   "CUDA_PATH"};
    return name.starts_with("DYLD_") || std::ranges::contains(names, name);
}

} // namespace ldscope
