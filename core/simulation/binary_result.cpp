#include "core/simulation/binary_result.h"

#include <array>
#include <utility>

namespace ldscope {

std::string_view nameOf(Role role)
{
    static constexpr std::array names{"interpreter", "extension", "plugin", "library", "executable", "archive"};
    return names.at(std::to_underlying(role));
}

std::string_view nameOf(Verdict verdict)
{
    static constexpr std::array names{"loads", "fails", "unknown"};
    return names.at(std::to_underlying(verdict));
}

} // namespace ldscope
