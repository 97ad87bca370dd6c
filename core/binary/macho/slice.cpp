#include "core/binary/macho/slice.h"

#include <fmt/format.h>

namespace ldscope::macho {

bool isFat(std::string_view head)
{
    // A Java class has the same magic number, followed by a version of 45 or more.
    constexpr std::uint32_t firstJavaVersion = 45;
    return head.size() >= 8 && (head.starts_with("\xca\xfe\xba\xbe") || head.starts_with("\xca\xfe\xba\xbf"))
        && ByteView(head, true).u32(4) < firstJavaVersion;
}

Machine machineOf(std::uint32_t cpuType)
{
    constexpr std::uint32_t wide = 0x01000000;
    switch (cpuType) {
    case 7:
        return Machine::X86;
    case wide | 7U:
        return Machine::X86_64;
    case 12:
        return Machine::Arm;
    case wide | 12U:
        return Machine::Arm64;
    case 18:
        return Machine::PowerPc;
    case wide | 18U:
        return Machine::PowerPc64;
    default:
        return Machine::Unknown;
    }
}

Slice::Slice(const FileParts& file, Machine wanted, Binary& binary)
    : m_file(file)
    , m_range{0, file.size()}
{
    if (!isFat(file.head()))
        return;
    const ByteView header(file.head(), true);
    const bool wide = header.u8(3) == 0xbf;
    const std::uint64_t entrySize = wide ? 32 : 20;
    const std::uint64_t count = header.u32(4);
    if (count == 0)
        throw BadBinary{Defect::Malformed, "it is a universal file with no slices"};
    if (!file.holds(8, count * entrySize))
        throw BadBinary{Defect::TooShort, "it ends inside its list of slices"};

    // Among slices for one CPU, the lowest subtype is the plain one: arm64 before arm64e, x86_64 before x86_64h.
    std::uint64_t best = UINT64_MAX;
    for (std::uint64_t at = 8; at < 8 + (count * entrySize); at += entrySize) {
        const auto machine = binary.machO.slices.emplace_back(machineOf(header.u32(at)));
        const std::uint64_t rank = machine == wanted ? header.u32(at + 4) & 0xffffffU : UINT32_MAX;
        if (rank < best) {
            best = rank;
            binary.machine = machine;
            m_range = {header.word(at + 8, wide), header.word(at + (wide ? 16 : 12), wide)};
        }
    }
    if (!file.holds(m_range.offset, m_range.size))
        throw BadBinary{Defect::Truncated,
                        fmt::format("it has {} bytes, but its {} slice of {} bytes starts at offset {}", file.size(),
                                    nameOf(binary.machine), m_range.size, m_range.offset)};
}

std::string Slice::read(FileRange range) const
{
    if (!holds(range))
        throw BadBinary{Defect::Truncated, "a table reaches past the end of the file"};
    return m_file.read(m_range.offset + range.offset, range.size);
}

} // namespace ldscope::macho
