#include "core/binary/file_parts.h"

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

FileParts::FileParts(const File& file, std::stop_token stop)
    : m_file(file)
    , m_stop(std::move(stop))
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

void setField(std::string& bytes, std::uint64_t offset, std::uint64_t value, std::uint64_t size)
{
    ByteView(bytes).slice(offset, size); // throws if the field is not there
    for (std::uint64_t i = 0; i < size; ++i)
        bytes[offset + i] = static_cast<char>(value >> (8 * i));
}

bool catchDefects(Binary& binary, const std::function<void()>& read)
{
    try {
        read();
        return true;
    } catch (const BadBinary& bad) {
        noteDefect(binary, bad);
    } catch (const OutOfBounds& error) {
        noteDefect(binary, {Defect::Malformed, std::string(error.detail)});
    }
    return false;
}

void noteDefect(Binary& binary, const BadBinary& bad)
{
    if (binary.defect != Defect::None)
        return;
    binary.defect = bad.defect;
    binary.defectDetail = bad.detail;
}

} // namespace ldscope
