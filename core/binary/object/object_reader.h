#pragma once

#include "core/binary/object/object.h"

#include <deque>

namespace ldscope {

// Bytes of a header or a table. A field past the end reads as zero, and a slice past it is cut short.
struct Fields {
    std::string_view bytes;
    bool bigEndian = false;

    std::uint64_t number(std::size_t offset, std::size_t width) const
    {
        if (offset > bytes.size() || width > bytes.size() - offset)
            return 0;
        const char* field = bytes.data() + offset;
        std::uint64_t value = 0;
        for (std::size_t i = 0; i < width; ++i)
            value = (value << 8U) | static_cast<unsigned char>(field[bigEndian ? i : width - 1 - i]);
        return value;
    }
    Fields slice(std::size_t offset, std::size_t length = std::string_view::npos) const
    {
        return {offset > bytes.size() ? std::string_view() : bytes.substr(offset, length), bigEndian};
    }
    // Up to the first zero byte.
    std::string_view text(std::size_t offset, std::size_t longest = 1U << 16U) const
    {
        const auto rest = slice(offset, longest).bytes;
        return rest.substr(0, rest.find('\0'));
    }
};

// What the readers of the three formats share. Only the tables that they ask for are read, since most of an
// object is code or debug information. After the first problem every read is empty, so loops end by themselves.
class ObjectReader {
public:
    ObjectReader(const File& file, ObjectText* text);

    Object object;
    bool bigEndian = false;

    Fields read(std::uint64_t offset, std::uint64_t length); // valid as long as the reader
    void refuse(std::string problem);
    void addSection(std::uint64_t offset, std::uint64_t size, bool isCode);
    void addSymbol(const ObjectSymbol& symbol);
    void addLocalSymbol(std::string_view name);
    void addInitializer(std::string_view name, bool onlyIostreams = false);
    Object finish();

private:
    bool spend(std::uint64_t bytes);

    const File& m_file;
    ObjectText* m_text;
    std::uint64_t m_budget;
    std::deque<std::string> m_buffers;
};

void readElfObject(ObjectReader& reader);
void readMachOObject(ObjectReader& reader);
void readCoffObject(ObjectReader& reader);
Machine machOMachine(std::uint64_t cpuType);

} // namespace ldscope
