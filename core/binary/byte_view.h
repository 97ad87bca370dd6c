#pragma once

#include "core/binary/binary.h"
#include "core/source/source.h"

#include <bit>
#include <cstring>

namespace ldscope {

// Thrown inside the readers, so that no field needs a check of its own. It never leaves core/binary.
struct BadBinary {
    Defect defect = Defect::Malformed;
    std::string detail;
};

// Bounds-checked numbers and strings in one byte order. It does not own its bytes.
class ByteView {
public:
    explicit ByteView(std::string_view bytes, bool bigEndian = false)
        : m_bytes(bytes)
        , m_swap(bigEndian != (std::endian::native == std::endian::big))
    {
    }

    std::uint8_t u8(std::uint64_t offset) const { return number<std::uint8_t>(offset); }
    std::uint16_t u16(std::uint64_t offset) const { return number<std::uint16_t>(offset); }
    std::uint32_t u32(std::uint64_t offset) const { return number<std::uint32_t>(offset); }
    std::uint64_t u64(std::uint64_t offset) const { return number<std::uint64_t>(offset); }
    std::uint64_t word(std::uint64_t offset, bool is64Bit) const { return is64Bit ? u64(offset) : u32(offset); }
    std::string_view slice(std::uint64_t offset, std::uint64_t length) const
    {
        if (offset > m_bytes.size() || length > m_bytes.size() - offset)
            overrun();
        return {m_bytes.data() + offset, static_cast<std::size_t>(length)};
    }
    std::string_view text(std::uint64_t offset) const; // up to the next NUL, which must be there

private:
    [[noreturn]] static void overrun();

    template <class T> T number(std::uint64_t offset) const
    {
        T value{};
        const auto bytes = slice(offset, sizeof value);
        std::memcpy(&value, bytes.data(), bytes.size());
        return m_swap ? std::byteswap(value) : value;
    }

    std::string_view m_bytes;
    bool m_swap;
};

// Reads parts of a file, or throws. Its first bytes, where most headers and small tables lie, are read once.
class FileParts {
public:
    explicit FileParts(const File& file);

    std::uint64_t size() const { return m_file.size(); }
    std::string_view head() const { return m_head; }
    bool holds(std::uint64_t offset, std::uint64_t length) const;
    std::string read(std::uint64_t offset, std::uint64_t length) const;

private:
    const File& m_file;
    std::string m_head;
};

struct FileRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

std::string hexOf(std::string_view bytes);
// Keeps the first defect that was found, which is the one that a loader meets.
void noteDefect(Binary& binary, const BadBinary& bad);

} // namespace ldscope
