#include "core/search/name_texts.h"

#include "core/names/demangle.h"
#include "core/names/fold.h"

#include <algorithm>
#include <atomic>

namespace ldscope {

NameBlock::NameBlock(SymbolId first, std::span<const std::string_view> names)
    : m_first(first)
{
    const auto addLine = [&](std::string_view line) { m_text.append(lowercase(line)).push_back('\n'); };
    for (const std::string_view name : names) {
        const std::string full = demangle(name);
        const bool isPlain = full == name;
        const bool mayFold = !isPlain && (name.starts_with('?') || full.contains("std::") || full.contains("[abi:"));
        const std::string readable = mayFold ? names::fold(full) : full;
        addLine(readable);
        if (!isPlain)
            addLine(name);
        if (readable != full)
            addLine(full);
        m_starts.push_back(m_text.size());
    }
    m_text.shrink_to_fit();
    for (std::size_t at = 0; at + 3 <= m_text.size(); ++at)
        m_trigrams[trigramAt(&m_text[at])] = true;
}

std::size_t NameBlock::trigramAt(const char* text)
{
    const auto byte = [&](int i) { return std::uint32_t{static_cast<unsigned char>(text[i])}; };
    return (byte(0) | byte(1) << 8U | byte(2) << 16U) * 0x9e3779b1U >> (32 - trigramBits);
}

bool NameBlock::mayHold(std::string_view word) const
{
    for (std::size_t at = 0; at + 3 <= word.size(); ++at)
        if (!m_trigrams[trigramAt(&word[at])])
            return false;
    return true;
}

NameTexts textsOf(std::span<const std::string_view> names, const Job& job)
{
    constexpr std::size_t blockSize = 128;
    NameTexts blocks((names.size() + blockSize - 1) / blockSize);
    std::atomic<std::size_t> done = 0;
    parallelFor(
        blocks.size(),
        [&](std::size_t index) {
            const std::size_t first = index * blockSize;
            const std::size_t count = std::min(blockSize, names.size() - first);
            blocks[index] = NameBlock(static_cast<SymbolId>(first), names.subspan(first, count));
            job.report("Demangling", done += count, names.size());
        },
        job.stop);
    return blocks;
}

} // namespace ldscope
