#pragma once

#include "core/base/job.h"
#include "core/base/text.h"

#include <bitset>
#include <span>

namespace ldscope {

using SymbolId = std::uint32_t;

// The text that a search reads. Each name has up to three lines, in lower case: its readable form, the name as
// stored, and its signature in full. Names that sort together share most of their words, so a small block of
// them can tell from its three-letter sequences that it does not hold a word.
class NameBlock {
public:
    NameBlock() = default;
    NameBlock(SymbolId first, std::span<const std::string_view> names);

    SymbolId first() const { return m_first; }
    std::size_t size() const { return m_starts.size() - 1; }
    bool mayHold(std::string_view word) const;
    std::string_view text(std::size_t index) const // ends with a line break
    {
        return {m_text.data() + m_starts[index], m_starts[index + 1] - m_starts[index]};
    }

private:
    static constexpr unsigned trigramBits = 14;
    static std::size_t trigramAt(const char* text);

    SymbolId m_first = 0;
    std::string m_text;
    std::vector<std::size_t> m_starts{0};
    std::bitset<1U << trigramBits> m_trigrams;
};

using NameTexts = std::vector<NameBlock>;
NameTexts textsOf(std::span<const std::string_view> names, const Job& job);

} // namespace ldscope
