#include "core/binary/byte_view.h"

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::uint64_t headSize = 8192;

std::string readOrThrow(const File& file, std::uint64_t offset, std::uint64_t length)
{
    auto bytes = file.read(offset, length);
    if (!bytes)
        throw BadBinary{Defect::Unreadable, bytes.error().message};
    return *std::move(bytes);
}

} // namespace

void ByteView::overrun()
{
    throw BadBinary{Defect::Malformed, "an entry lies outside its table"};
}

std::string_view ByteView::text(std::uint64_t offset) const
{
    const auto end = m_bytes.find('\0', offset);
    if (end == std::string_view::npos)
        throw BadBinary{Defect::Malformed, "a name lies outside the string table"};
    return {m_bytes.data() + offset, static_cast<std::size_t>(end - offset)};
}

FileParts::FileParts(const File& file)
    : m_file(file)
    , m_head(readOrThrow(file, 0, std::min(file.size(), headSize)))
{
}

bool FileParts::holds(std::uint64_t offset, std::uint64_t length) const
{
    return offset <= size() && length <= size() - offset;
}

std::string FileParts::read(std::uint64_t offset, std::uint64_t length) const
{
    if (!holds(offset, length))
        throw BadBinary{Defect::Truncated, "a table reaches past the end of the file"};
    return offset + length <= m_head.size() ? m_head.substr(offset, length) : readOrThrow(m_file, offset, length);
}

std::string hexOf(std::string_view bytes)
{
    static constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const unsigned char byte : bytes) {
        hex += digits[byte >> 4U];
        hex += digits[byte & 15U];
    }
    return hex;
}

void noteDefect(Binary& binary, const BadBinary& bad)
{
    if (binary.defect != Defect::None)
        return;
    binary.defect = bad.defect;
    binary.defectDetail = bad.detail;
}

} // namespace ldscope
