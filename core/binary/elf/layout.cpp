#include "core/binary/elf/layout.h"

#include "core/binary/machine_codes.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::elf {
namespace {

constexpr std::uint64_t smallestPage = 4096;
constexpr std::uint64_t noteLimit = 4096;
constexpr std::uint64_t segmentLimit = 1024;
constexpr std::uint32_t executable = 1; // PF_X
constexpr std::uint32_t writable = 2;   // PF_W

BinaryKind kindOf(std::uint16_t type)
{
    static constexpr std::array kinds{BinaryKind::Other, BinaryKind::Object, BinaryKind::Executable,
                                      BinaryKind::SharedLibrary};
    return type < kinds.size() ? kinds[type] : BinaryKind::Other;
}

std::uint64_t roundUp(std::uint64_t value, std::uint64_t step)
{
    return (value + step - 1) / step * step;
}

} // namespace

Layout::Layout(const FileParts& file, Binary& binary)
    : m_file(file)
{
    binary.format = Format::Elf;
    const auto head = file.head();
    if (head.size() < 20)
        throw BadBinary{Defect::TooShort, "it ends inside its ELF header"};
    binary.is64Bit = m_is64Bit = head[4] != 1;
    binary.bigEndian = m_bigEndian = head[5] == 2;
    const auto header = view(head);
    binary.elf.osAbi = header.u8(7);
    binary.elf.abiVersion = header.u8(8);
    binary.kind = kindOf(header.u16(16));
    binary.machine = elfMachine(header.u16(18));
    if (head.size() < (m_is64Bit ? 64U : 52U))
        throw BadBinary{Defect::TooShort, "it ends inside its ELF header"};
    if (head[4] < 1 || head[4] > 2 || head[5] < 1 || head[5] > 2 || head[6] != 1 || header.u32(20) != 1)
        throw BadBinary{Defect::Malformed, "its ELF header names an unknown class, byte order or version"};
    if (binary.kind == BinaryKind::Object || binary.kind == BinaryKind::Other)
        return;
    readSegments();
    checkSegments(binary);
    describeSegments(binary);
}

void Layout::readSegments()
{
    const auto header = view(m_file.head());
    const auto word = wordSize();
    const std::uint64_t entrySize = m_is64Bit ? 56 : 32;
    const std::uint64_t count = header.u16(32 + (3 * word));
    if (header.u16(30 + (3 * word)) != entrySize)
        throw BadBinary{Defect::Malformed, "its program headers have the wrong size"};
    if (count > segmentLimit)
        throw BadBinary{Defect::Malformed, fmt::format("it claims to have {} segments", count)};
    const auto bytes = m_file.read(header.word(24 + word, m_is64Bit), count * entrySize);
    const auto table = view(bytes);
    m_segments.reserve(count);
    for (std::uint64_t at = 0; at < bytes.size(); at += entrySize) {
        const auto field = [&](std::uint64_t index) { return table.word(at + (index * word), m_is64Bit); };
        m_segments.push_back({table.u32(at), table.u32(at + (m_is64Bit ? 4 : 24)), field(1), field(2), field(4),
                              field(5), field(m_is64Bit ? 6 : 7)});
    }
}

void Layout::checkSegments(Binary& binary) const
{
    if (!std::ranges::contains(m_segments, Segment::Load, &Segment::type))
        throw BadBinary{Defect::Malformed, "it has no loadable segments"};
    for (const auto& segment : m_segments)
        if (segment.type == Segment::Load && (segment.address - segment.offset) % smallestPage != 0)
            noteDefect(binary,
                       {Defect::Misaligned,
                        fmt::format("the segment at offset {:#x} belongs at address {:#x}, elsewhere in a page",
                                    segment.offset, segment.address)});
    const bool isStatic =
        binary.kind == BinaryKind::Executable && !std::ranges::contains(m_segments, Segment::Dynamic, &Segment::type);
    if (!isStatic && !dynamicSegment())
        noteDefect(binary, {Defect::NoDynamicSection, "it has no dynamic section, like a file of debug information"});
    for (const auto& segment : m_segments)
        if (segment.type == Segment::Load && segment.fileSize != 0 && !m_file.holds(segment.offset, segment.fileSize))
            noteDefect(binary,
                       {Defect::Truncated,
                        fmt::format("it has {} bytes, but a segment of {} bytes starts at offset {}", m_file.size(),
                                    segment.fileSize, segment.offset)});
}

void Layout::describeSegments(Binary& binary) const
{
    // Without PT_GNU_STACK, x86 keeps its old default of an executable stack.
    binary.elf.executableStack = binary.machine == Machine::X86 || binary.machine == Machine::X86_64;
    for (const auto& segment : m_segments) {
        const bool isSmall = segment.fileSize <= noteLimit && m_file.holds(segment.offset, segment.fileSize);
        if (segment.type == Segment::Stack) {
            binary.elf.executableStack = (segment.flags & executable) != 0;
        } else if (segment.type == Segment::Tls) {
            binary.elf.tlsSize = segment.memorySize;
            binary.elf.tlsAlignment = segment.alignment;
        } else if (segment.type == Segment::Interpreter && isSmall) {
            const auto path = m_file.read(segment.offset, segment.fileSize);
            binary.elf.interpreter = path.substr(0, path.find('\0'));
        } else if (segment.type == Segment::Note && isSmall && binary.buildId.empty()) {
            binary.buildId = buildId(segment);
        }
    }
}

std::string Layout::buildId(const Segment& notes) const
{
    constexpr std::uint32_t buildIdNote = 3;
    const auto bytes = m_file.read(notes.offset, notes.fileSize);
    const auto table = view(bytes);
    const std::uint64_t step = notes.alignment == 8 ? 8 : 4;
    for (std::uint64_t at = 0; at + 16 <= bytes.size();) {
        const auto content = roundUp(at + 12 + table.u32(at), step);
        const std::uint64_t size = table.u32(at + 4);
        if (content + size > bytes.size())
            break;
        if (table.u32(at + 8) == buildIdNote && table.slice(at + 12, 3) == "GNU")
            return hexOf(table.slice(content, size));
        at = roundUp(content + size, step);
    }
    return {};
}

const Segment* Layout::dynamicSegment() const
{
    const Segment* last = nullptr;
    for (const auto& segment : m_segments)
        if (segment.type == Segment::Dynamic && segment.fileSize != 0)
            last = &segment;
    return last;
}

FileRange Layout::from(std::uint64_t address) const
{
    // A later segment is mapped over an earlier one.
    for (auto segment = m_segments.rbegin(); segment != m_segments.rend(); ++segment) {
        const auto inside = address - segment->address;
        if (segment->type == Segment::Load && address >= segment->address && inside < segment->fileSize)
            return {segment->offset + inside, segment->fileSize - inside};
    }
    throw BadBinary{Defect::Malformed, fmt::format("the table at address {:#x} lies in none of its segments", address)};
}

std::string Layout::read(std::uint64_t address, std::uint64_t length) const
{
    // patchelf can leave a table that runs on from one segment into the next.
    auto bytes = readUpTo(address, length);
    while (bytes.size() < length)
        bytes += readUpTo(address + bytes.size(), length - bytes.size());
    return bytes;
}

std::string Layout::readUpTo(std::uint64_t address, std::uint64_t length) const
{
    if (length == 0)
        return {};
    const auto range = from(address);
    return m_file.read(range.offset, std::min(length, range.size));
}

std::optional<FileRange> Layout::findSection(std::string_view name) const
{
    constexpr std::uint64_t namesLimit = 1 << 20;
    const auto header = view(m_file.head());
    const auto word = wordSize();
    const std::uint64_t entrySize = m_is64Bit ? 64 : 40;
    const auto offset = header.word(24 + (2 * word), m_is64Bit);
    const std::uint64_t count = header.u16(36 + (3 * word));
    const std::uint64_t namesIndex = header.u16(38 + (3 * word));
    if (namesIndex >= count || !m_file.holds(offset, count * entrySize))
        return {};
    const auto bytes = m_file.read(offset, count * entrySize);
    const auto table = view(bytes);
    const auto rangeOf = [&](std::uint64_t index) {
        const auto at = (index * entrySize) + 8 + (2 * word);
        return FileRange{table.word(at, m_is64Bit), table.word(at + word, m_is64Bit)};
    };
    const auto namesRange = rangeOf(namesIndex);
    if (namesRange.size > namesLimit || !m_file.holds(namesRange.offset, namesRange.size))
        return {};
    const auto names = m_file.read(namesRange.offset, namesRange.size);
    const auto wanted = std::string(name) + '\0';
    for (std::uint64_t index = 0; index < count; ++index) {
        const auto at = table.u32(index * entrySize);
        if (at < names.size() && names.compare(at, wanted.size(), wanted) == 0)
            return rangeOf(index);
    }
    return {};
}

std::vector<FileRange> Layout::constantData() const
{
    // The section is far smaller than its segment, which may hold all the code and the GPU kernels too.
    if (const auto section = findSection(".rodata"))
        return {*section};
    std::vector<FileRange> ranges;
    for (const auto& segment : m_segments)
        if (segment.type == Segment::Load && (segment.flags & writable) == 0)
            ranges.push_back({segment.offset, segment.fileSize});
    return ranges;
}

} // namespace ldscope::elf
