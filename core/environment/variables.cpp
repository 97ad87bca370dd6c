#include "core/environment/target.h"

#include <algorithm>
#include <array>

namespace ldscope {

bool isLoaderVariable(std::string_view name)
{
    static constexpr std::array names{"LD_LIBRARY_PATH", "LD_PRELOAD",       "LD_BIND_NOW", "GLIBC_TUNABLES",
                                      "PYTHONPATH",      "PYTHONNOUSERSITE", "CUDA_HOME",   "CUDA_PATH"};
    return name.starts_with("DYLD_") || std::ranges::contains(names, name);
}

} // namespace ldscope
