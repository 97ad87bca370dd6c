#pragma once

#include "core/binary/file_parts.h"

// A fat, or universal, file is a list of slices, each a whole Mach-O file or archive for one CPU.
namespace ldscope::macho {

struct FatArch {
    Machine machine;
    std::uint32_t subtype;
    FileRange range; // not checked against the file's size
};

bool isFat(std::string_view head);
// Empty for a file that is not fat. Throws if the list is damaged.
std::vector<FatArch> readFatArchs(const FileParts& file);
// The one for `wanted`, else the first. The list must not be empty.
FatArch chooseArch(const std::vector<FatArch>& archs, Machine wanted);

// The part of a file that serves one CPU: all of a thin file. Offsets in Mach-O count from its start.
class Slice {
public:
    // Picks the slice for `wanted`, else the first, and lists a fat file's slices in `binary`.
    Slice(const FileParts& file, Machine wanted, Binary& binary);

    const FileParts& file() const { return m_file; }
    std::uint64_t size() const { return m_range.size; }
    bool holds(FileRange range) const { return range.offset <= size() && range.size <= size() - range.offset; }
    std::string read(FileRange range) const;
    FileRange inFile(FileRange range) const { return {m_range.offset + range.offset, range.size}; }

private:
    const FileParts& m_file;
    FileRange m_range;
};

} // namespace ldscope::macho
