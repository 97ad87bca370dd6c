#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ldscope::snapshot {

inline void appendNumber(std::string& bytes, std::uint64_t value, std::size_t width)
{
    for (std::size_t i = 0; i < width; ++i, value >>= 8U)
        bytes += static_cast<char>(value & 0xffU);
}

inline std::uint64_t numberIn(std::string_view bytes)
{
    std::uint64_t value = 0;
    for (auto i = bytes.size(); i-- > 0;)
        value = (value << 8U) | static_cast<unsigned char>(bytes[i]);
    return value;
}

} // namespace ldscope::snapshot
