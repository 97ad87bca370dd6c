#include "core/binary/macho/read_macho.h"

#include "core/binary/macho/load_commands.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/MachO.h>

namespace ldscope {

namespace MachO = llvm::MachO;

namespace {

bool isFat(std::string_view head)
{
    // A Java class has the same magic number, followed by a version of 45 or more.
    constexpr std::uint32_t firstJavaVersion = 45;
    return head.size() >= 8 && (head.starts_with("\xca\xfe\xba\xbe") || head.starts_with("\xca\xfe\xba\xbf"))
        && ByteView(head, true).u32(4) < firstJavaVersion;
}

} // namespace

FileRange macho::findSlice(const FileParts& file, Machine wanted, Binary& binary)
{
    FileRange chosen{0, file.size()};
    if (!isFat(file.head()))
        return chosen;
    const ByteView header(file.head(), true);
    const bool wide = header.u32(0) == MachO::FAT_MAGIC_64;
    const auto entrySize = wide ? sizeof(MachO::fat_arch_64) : sizeof(MachO::fat_arch);
    const auto sizeField = wide ? offsetof(MachO::fat_arch_64, size) : offsetof(MachO::fat_arch, size);
    const std::uint64_t count = header.u32(offsetof(MachO::fat_header, nfat_arch));
    if (count == 0)
        throw BadBinary{Defect::Malformed, "it is a universal file with no slices"};
    if (!file.holds(sizeof(MachO::fat_header), count * entrySize))
        throw BadBinary{Defect::TooShort, "it ends inside its list of slices"};
    // Among slices for one CPU, the lowest subtype is the plain one: arm64 before arm64e, x86_64 before x86_64h.
    std::uint64_t bestRank = UINT64_MAX;
    for (std::uint64_t i = 0, at = sizeof(MachO::fat_header); i < count; ++i, at += entrySize) {
        const auto machine = machineOf(Format::MachO, header.u32(at + offsetof(MachO::fat_arch, cputype)));
        const auto subtype = header.u32(at + offsetof(MachO::fat_arch, cpusubtype)) & ~MachO::CPU_SUBTYPE_MASK;
        binary.machO.slices.push_back(machine);
        if (const std::uint64_t rank = machine == wanted ? subtype : UINT32_MAX; rank < bestRank) {
            bestRank = rank;
            binary.machine = machine;
            chosen = {header.word(at + offsetof(MachO::fat_arch, offset), wide), header.word(at + sizeField, wide)};
        }
    }
    return chosen;
}

FileParts macho::chooseSlice(const FileParts& file, Machine wanted, Binary& binary)
{
    const auto range = findSlice(file, wanted, binary);
    if (!file.holds(range.offset, range.size))
        throw BadBinary{Defect::Truncated,
                        fmt::format("it has {} bytes, but its {} slice of {} bytes starts at offset {}", file.size(),
                                    nameOf(binary.machine), range.size, range.offset)};
    return file.slice(range);
}

bool isMachO(std::string_view head)
{
    return macho::isThin(head) || isFat(head);
}

void readMachO(const FileParts& file, Machine wanted, Binary& binary)
{
    binary.format = Format::MachO;
    const auto slice = macho::chooseSlice(file, wanted, binary);
    if (slice.head().starts_with("!<arch>\n")) {
        binary.format = Format::Archive;
        return;
    }
    const macho::LoadCommands commands(slice, binary);
    if (commands.all().empty())
        return;
    binary.machO.signature = macho::checkSignature(commands);
    macho::readWithLief(commands, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(slice, commands.constantData());
}

std::vector<Machine> machOMachines(const File& file)
{
    Binary binary;
    const bool isSound = catchDefects(binary, [&] {
        const FileParts parts(file);
        if (macho::isThin(parts.head()))
            binary.machO.slices = {machineOf(Format::MachO, ByteView(parts.head()).u32(4))}; // cputype
        else
            macho::chooseSlice(parts, Machine::Unknown, binary);
    });
    return isSound ? binary.machO.slices : std::vector<Machine>();
}

} // namespace ldscope
