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
    std::string_view text;

    Letters operator[](std::size_t offset) const
    {
        Letters letters;
        std::memcpy(&letters, text.data() + offset, sizeof letters);
        return letters;
    }
};

// The first position from `at` on that `test` marks, or the size. `test` takes a Window, and looks no further than
// `reach`. Too near the end for that, every position is a candidate, so the caller must check what it is given.
template <class Test> std::size_t findCandidate(std::string_view text, std::size_t at, std::size_t reach, Test test)
{
    for (; at + sizeof(Letters) + reach <= text.size(); at += sizeof(Letters)) {
        const auto [first, second] =
            std::bit_cast<std::array<std::uint64_t, 2>>(test(Window{{text.begin() + at, text.end()}}));
        if ((first | second) == 0)
            continue;
        const auto half = first != 0 ? first : second;
        const auto bits = std::endian::native == std::endian::little ? std::countr_zero(half) : std::countl_zero(half);
        return at + (first != 0 ? 0 : sizeof first) + (static_cast<std::size_t>(bits) / 8);
    }
    return std::min(at, text.size());
}

// string_view::contains stops at every match of the first letter, which in source code is every few bytes.
inline bool containsText(std::string_view text, std::string_view word)
{
    const auto last = word.size() - 1;
    const auto ends = [&](Window window) { return (window[0] == word.front()) & (window[last] == word.back()); };
    for (std::size_t at = 0; !word.empty() && (at = findCandidate(text, at, last, ends)) < text.size(); ++at)
        if (text.substr(at).starts_with(word))
            return true;
    return word.empty();
}

inline std::size_t countLetter(std::string_view text, char letter)
{
    std::size_t count = 0;
    for (; text.size() >= sizeof(Letters); text.remove_prefix(sizeof(Letters))) {
        const auto [first, second] = std::bit_cast<std::array<std::uint64_t, 2>>((Window{text}[0] == letter) & 1);
        count += ((first + second) * 0x0101010101010101U) >> 56U; // adds up the eight bytes
    }
    return count + static_cast<std::size_t>(std::ranges::count(text, letter));
}

} // namespace ldscope::python
