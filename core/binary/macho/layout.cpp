#include "core/binary/macho/layout.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::macho {
namespace {

constexpr std::uint64_t commandBytesLimit = 1 << 20;
constexpr std::uint64_t tableLimit = 256 << 20;

bool isBigEndian(std::string_view head)
{
    return head.starts_with("\xfe\xed\xfa\xce") || head.starts_with("\xfe\xed\xfa\xcf");
}

BinaryKind kindOf(std::uint32_t fileType)
{
    switch (fileType) {
    case 1:
        return BinaryKind::Object;
    case 2:
        return BinaryKind::Executable;
    case 6:
        return BinaryKind::SharedLibrary;
    case 8:
        return BinaryKind::Bundle;
    default:
        return BinaryKind::Other;
    }
}

std::string_view fixedName(std::string_view field)
{
    return field.substr(0, field.find('\0'));
}

bool holdsName(std::uint32_t type)
{
    return type == Command::LoadDylib || type == Command::LoadWeakDylib || type == Command::ReexportDylib
        || type == Command::LoadUpwardDylib || type == Command::IdDylib || type == Command::Rpath;
}

} // namespace

bool isThin(std::string_view head)
{
    return head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xce\xfa\xed\xfe") || isBigEndian(head);
}

FileRange Command::table(std::uint64_t field) const
{
    const ByteView fields(bytes);
    return {fields.u32(field), fields.u32(field + 4)};
}

Layout::Layout(const Slice& slice, Binary& binary)
    : m_slice(slice)
{
    constexpr std::uint32_t twoLevel = 0x80;
    if (slice.size() < 32)
        throw BadBinary{Defect::TooShort, "it ends inside its Mach-O header"};
    m_header = slice.read({0, 32});
    if (!isThin(m_header))
        throw BadBinary{Defect::Malformed, "its slice is no Mach-O file"};
    binary.bigEndian = isBigEndian(m_header);
    const ByteView fields(m_header, binary.bigEndian);
    binary.is64Bit = m_is64Bit = fields.u32(0) == 0xfeedfacf;
    binary.machine = machineOf(fields.u32(4));
    binary.kind = kindOf(fields.u32(12));
    binary.machO.twoLevel = (fields.u32(24) & twoLevel) != 0;
    m_header.resize(m_is64Bit ? 32 : 28);
    if (!binary.bigEndian && binary.kind != BinaryKind::Object && binary.kind != BinaryKind::Other)
        readCommands();
}

void Layout::readCommands()
{
    const ByteView fields(m_header);
    const FileRange range{m_header.size(), fields.u32(20)};
    if (!m_slice.holds(range))
        throw BadBinary{Defect::Truncated, "it ends inside its load commands"};
    if (range.size > commandBytesLimit)
        throw BadBinary{Defect::Malformed, fmt::format("it claims {} bytes of load commands", range.size)};
    const auto bytes = m_slice.read(range);
    std::string_view rest = bytes;
    for (std::uint32_t i = 0; i < fields.u32(16); ++i) {
        const std::uint64_t size = rest.size() < 8 ? 0 : ByteView(rest).u32(4);
        if (size < 8 || size % 4 != 0 || size > rest.size())
            throw BadBinary{Defect::Malformed, fmt::format("load command {} has an impossible size", i)};
        const auto& command = m_commands.emplace_back(ByteView(rest).u32(0), std::string(rest.substr(0, size)));
        rest.remove_prefix(size);
        if (command.type == (m_is64Bit ? Command::Segment64 : Command::Segment32))
            readSegment(command);
        if (holdsName(command.type) && command.bytes.find('\0', ByteView(command.bytes).u32(8)) == std::string::npos)
            throw BadBinary{Defect::Malformed, fmt::format("the name in load command {} runs past its end", i)};
    }
    if (!find(m_is64Bit ? Command::Segment64 : Command::Segment32))
        throw BadBinary{Defect::Malformed, "it has no segments"};
    for (const auto type : {Command::SymbolTable, Command::DyldInfo, Command::DyldInfoOnly, Command::ExportTrie})
        if (std::ranges::count(m_commands, type, &Command::type) > 1)
            throw BadBinary{Defect::Malformed, "it has two load commands for one table"};
}

void Layout::readSegment(const Command& command)
{
    constexpr std::uint32_t instructions = 0x80000400;
    constexpr std::size_t sectionLimit = 255; // symbols number them in one byte
    const ByteView fields(command.bytes);
    const std::uint64_t word = m_is64Bit ? 8 : 4;
    const auto wordAt = [&](std::uint64_t at, std::uint64_t index) {
        return fields.word(at + (index * word), m_is64Bit);
    };
    const auto name = fixedName(fields.slice(8, 16));
    const FileRange content{wordAt(24, 2), wordAt(24, 3)};
    if (content.size != 0 && !m_slice.holds(content))
        throw BadBinary{Defect::Truncated,
                        fmt::format("it has {} bytes, but its segment {} of {} bytes starts at offset {}",
                                    m_slice.size(), name, content.size, content.offset)};
    if (name == "__TEXT")
        m_imageBase = wordAt(24, 0);

    const std::uint64_t entrySize = m_is64Bit ? 80 : 68;
    for (auto at = 40 + (4 * word); at + entrySize <= command.bytes.size(); at += entrySize) {
        const auto section = fixedName(fields.slice(at, 16));
        const FileRange stored{fields.u32(at + 32 + (2 * word)), wordAt(at + 32, 1)};
        if ((fields.u32(at + 48 + (2 * word)) & instructions) != 0 && m_code.size() < sectionLimit)
            m_code.push_back({wordAt(at + 32, 0), stored.size});
        else if (name == "__TEXT" && (section == "__cstring" || section == "__const") && m_slice.holds(stored))
            m_constantData.push_back(m_slice.inFile(stored));
    }
}

const Command* Layout::find(Command::Type type) const
{
    const auto found = std::ranges::find(m_commands, type, &Command::type);
    return found == m_commands.end() ? nullptr : &*found;
}

std::string Layout::readTable(FileRange range) const
{
    if (range.size > tableLimit && m_slice.holds(range))
        throw BadBinary{Defect::BeyondReader, fmt::format("it has a table of more than {} bytes", tableLimit)};
    return range.size == 0 ? std::string() : m_slice.read(range);
}

bool Layout::isCode(std::uint64_t address) const
{
    return std::ranges::any_of(m_code, [&](const FileRange& code) { return address - code.offset < code.size; });
}

} // namespace ldscope::macho
