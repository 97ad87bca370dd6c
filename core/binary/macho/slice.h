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

// The part of a file that serves `wanted`, else the first: all of a thin file. Offsets in Mach-O count from its start.
// Lists a fat file's slices in `binary`.
FileParts chooseSlice(const FileParts& file, Machine wanted, Binary& binary);

} // namespace ldscope::macho
