#pragma once

#include "core/binary/byte_view.h"

namespace ldscope::macho {

// The part of a file that serves one CPU: all of a thin file. Offsets in Mach-O count from its start.
class Slice {
public:
    // Picks the slice for `wanted`, else the first, and lists a fat file's slices in `binary`.
    Slice(const FileParts& file, Machine wanted, Binary& binary);

    std::uint64_t size() const { return m_range.size; }
    bool holds(FileRange range) const { return range.offset <= size() && range.size <= size() - range.offset; }
    std::string read(FileRange range) const;
    FileRange inFile(FileRange range) const { return {m_range.offset + range.offset, range.size}; }

private:
    const FileParts& m_file;
    FileRange m_range;
};

bool isFat(std::string_view head);
Machine machineOf(std::uint32_t cpuType);

} // namespace ldscope::macho
