#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ldscope {

// What ByteView throws. A parser catches it once, at its entry, so that no field needs a check of its own.
struct OutOfBounds {
    std::string_view detail; // in plain words, for an error message
};

// The project's one reader of binary data: bounds-checked numbers and strings in one byte order, little-endian
// unless told otherwise. It does not own its bytes.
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
            throw OutOfBounds{"an entry lies outside its table"};
        return {m_bytes.data() + offset, static_cast<std::size_t>(length)};
    }

    // Up to the next NUL, which must be there.
    std::string_view text(std::uint64_t offset) const
    {
        const auto end = m_bytes.find('\0', offset);
        if (end == std::string_view::npos)
            throw OutOfBounds{"a name lies outside the string table"};
        return {m_bytes.data() + offset, static_cast<std::size_t>(end - offset)};
    }

private:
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

} // namespace ldscope
