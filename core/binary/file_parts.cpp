#include "core/binary/file_parts.h"

#include "core/facts/table.h"

#include <fmt/format.h>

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
    , m_range{0, file.size()}
    , m_stop(std::move(stop))
    , m_head(readOrThrow(file, 0, std::min(file.size(), headSize)))
{
}

FileParts FileParts::slice(FileRange range) const
{
    FileParts part = *this;
    part.m_range = {m_range.offset + range.offset, range.size};
    part.m_head = read(range.offset, std::min(range.size, headSize));
    return part;
}

bool FileParts::holds(std::uint64_t offset, std::uint64_t length) const
{
    return offset <= size() && length <= size() - offset;
}

std::string FileParts::read(std::uint64_t offset, std::uint64_t length) const
{
    if (!holds(offset, length))
        throw BadBinary{Defect::Truncated, "a table reaches past the end of the file"};
    return offset + length <= m_head.size() ? m_head.substr(offset, length)
                                            : readOrThrow(m_file, m_range.offset + offset, length);
}

Machine machineOf(Format format, std::uint32_t code)
{
    static const auto table = factTable("cpu_codes");
    const auto* row = rowNamed(table, fmt::format("{} {:#x}", nameOf(format), code));
    for (std::uint8_t number = 0; row && Machine{number} <= Machine::Sparc; ++number)
        if (nameOf(Machine{number}) == row->at(1))
            return Machine{number};
    return Machine::Unknown;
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
