#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Searches text sixteen positions at a time, for the loops that every byte of an environment's source passes through.
namespace ldscope::python {

using Letters = char __attribute__((vector_size(16)));

// `window[n]` has, for each of sixteen positions, the letter that stands n further on.
struct Window {
    const char* start = nullptr;

    Letters operator[](std::size_t offset) const
    {
        Letters letters;
        std::memcpy(&letters, start + offset, sizeof letters);
        return letters;
    }
};

// The first position from `at` on that `test` marks, or the size. `test` takes a Window, and looks no further than
// `reach`. Too near the end for that, every position is a candidate, so the caller must check what it is given.
template <class Test> std::size_t findCandidate(std::string_view text, std::size_t at, std::size_t reach, Test test)
{
    for (; at + sizeof(Letters) + reach <= text.size(); at += sizeof(Letters)) {
        const auto [first, second] = std::bit_cast<std::array<std::uint64_t, 2>>(test(Window{text.data() + at}));
        if ((first | second) == 0)
            continue;
        const auto half = first != 0 ? first : second;
        const auto bits = std::endian::native == std::endian::little ? std::countr_zero(half) : std::countl_zero(half);
        return at + (first != 0 ? 0 : sizeof first) + (static_cast<std::size_t>(bits) / 8);
    }
    return std::min(at, text.size());
}

} // namespace ldscope::python
