#include "core/binary/macho/slice.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/MachO.h>

namespace ldscope::macho {

namespace MachO = llvm::MachO;

bool isFat(std::string_view head)
{
    // A Java class has the same magic number, followed by a version of 45 or more.
    constexpr std::uint32_t firstJavaVersion = 45;
    return head.size() >= 8 && (head.starts_with("\xca\xfe\xba\xbe") || head.starts_with("\xca\xfe\xba\xbf"))
        && ByteView(head, true).u32(4) < firstJavaVersion;
}

std::vector<FatArch> readFatArchs(const FileParts& file)
{
    if (!isFat(file.head()))
        return {};
    const ByteView header(file.head(), true);
    const bool wide = header.u32(0) == MachO::FAT_MAGIC_64;
    const auto entrySize = wide ? sizeof(MachO::fat_arch_64) : sizeof(MachO::fat_arch);
    const auto sizeField = wide ? offsetof(MachO::fat_arch_64, size) : offsetof(MachO::fat_arch, size);
    const std::uint64_t count = header.u32(offsetof(MachO::fat_header, nfat_arch));
    if (count == 0)
        throw BadBinary{Defect::Malformed, "it is a universal file with no slices"};
    if (!file.holds(sizeof(MachO::fat_header), count * entrySize))
        throw BadBinary{Defect::TooShort, "it ends inside its list of slices"};
    std::vector<FatArch> archs;
    for (auto at = sizeof(MachO::fat_header); archs.size() < count; at += entrySize)
        archs.push_back(
            {machineOf(Format::MachO, header.u32(at + offsetof(MachO::fat_arch, cputype))),
             header.u32(at + offsetof(MachO::fat_arch, cpusubtype)) & ~MachO::CPU_SUBTYPE_MASK,
             {header.word(at + offsetof(MachO::fat_arch, offset), wide), header.word(at + sizeField, wide)}});
    return archs;
}

// Among slices for one CPU, the lowest subtype is the plain one: arm64 before arm64e, x86_64 before x86_64h.
FatArch chooseArch(const std::vector<FatArch>& archs, Machine wanted)
{
    return std::ranges::min(archs, {},
                            [&](const FatArch& arch) { return arch.machine == wanted ? arch.subtype : UINT32_MAX; });
}

FileParts chooseSlice(const FileParts& file, Machine wanted, Binary& binary)
{
    const auto archs = readFatArchs(file);
    if (archs.empty())
        return file;
    for (const auto& arch : archs)
        binary.machO.slices.push_back(arch.machine);
    const auto [machine, subtype, range] = chooseArch(archs, wanted);
    binary.machine = machine;
    if (!file.holds(range.offset, range.size))
        throw BadBinary{Defect::Truncated,
                        fmt::format("it has {} bytes, but its {} slice of {} bytes starts at offset {}", file.size(),
                                    nameOf(machine), range.size, range.offset)};
    return file.slice(range);
}

} // namespace ldscope::macho
