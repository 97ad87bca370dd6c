// Offsets are those of Microsoft's "PE Format".
#include "core/binary/pe/layout.h"

#include "core/binary/machine_codes.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::pe {
namespace {

using namespace std::string_view_literals;

enum Directory : std::uint32_t { Exports = 0, Imports = 1, Resources = 2, DelayImports = 13, Runtime = 14 };

constexpr std::uint64_t coffHeaderSize = 20;
constexpr std::uint64_t sectionHeaderSize = 40;
constexpr std::uint64_t headersLimit = 1U << 20U;
constexpr std::uint64_t tablesLimit = 1U << 30U;
constexpr std::uint64_t mostLibraries = 4096;
constexpr std::uint32_t holdsData = 0x40;
constexpr std::uint32_t executable = 0x2000'0000;
constexpr std::uint32_t discardable = 0x0200'0000;

void put32(std::string& bytes, std::uint64_t offset, std::uint64_t value)
{
    for (unsigned i = 0; i < 4; ++i)
        bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
}

} // namespace

Layout::Layout(const FileParts& file, Binary& binary)
    : m_file(file)
{
    if (file.size() < 64)
        throw BadBinary{Defect::TooShort, "it has only " + counted(file.size(), "byte")};
    m_coffHeader = std::uint64_t{ByteView(file.head()).u32(60)} + 4;
    if (m_coffHeader > headersLimit)
        throw BadBinary{Defect::NotABinary, "it starts like a Windows binary, but has no PE header"};
    if (!file.holds(m_coffHeader, coffHeaderSize))
        throw BadBinary{Defect::Truncated, "it ends before its PE header"};
    if (file.read(m_coffHeader - 4, 4) != "PE\0\0"sv)
        throw BadBinary{Defect::NotABinary, "it starts like a Windows binary, but has no PE header"};

    const auto coffBytes = file.read(m_coffHeader, coffHeaderSize);
    const ByteView coff(coffBytes);
    binary.format = Format::Pe;
    binary.machine = coffMachine(coff.u16(0));
    binary.kind = (coff.u16(18) & 0x2000U) != 0 ? BinaryKind::SharedLibrary : BinaryKind::Executable;
    const auto optional = m_coffHeader + coffHeaderSize;
    m_sectionTable = optional + coff.u16(16);
    m_headers = file.read(0, m_sectionTable + (coff.u16(2) * sectionHeaderSize));

    const ByteView headers(std::string_view(m_headers).substr(0, m_sectionTable));
    const auto magic = headers.u16(optional);
    if (magic != 0x10b && magic != 0x20b)
        throw BadBinary{Defect::Malformed, "its optional header is neither PE32 nor PE32+"};
    binary.is64Bit = magic == 0x20b;
    binary.pe.linkerVersion = fmt::format("{}.{}", headers.u8(optional + 2), headers.u8(optional + 3));
    m_directories = optional + (binary.is64Bit ? 112 : 96);
    m_directoryCount = std::min(headers.u32(m_directories - 4), 16U);
    headers.slice(m_directories, m_directoryCount * 8ULL);
    readSections(coff.u16(2));

    constexpr std::uint32_t onlyIl = 1;
    constexpr std::uint32_t needs32Bit = 2;
    if (const auto runtime = readAt(directory(Runtime), 20); runtime.size() == 20 && binary.machine == Machine::X86)
        binary.pe.managed = (ByteView(runtime).u32(16) & (onlyIl | needs32Bit)) == onlyIl;
}

void Layout::readSections(std::uint16_t count)
{
    const ByteView headers(m_headers);
    for (std::uint64_t i = 0; i < count; ++i) {
        const auto at = m_sectionTable + (i * sectionHeaderSize);
        const Section section{headers.u32(at + 12), headers.u32(at + 16), headers.u32(at + 20), headers.u32(at + 36)};
        if (section.size != 0 && !m_file.holds(section.offset, section.size))
            throw BadBinary{Defect::Truncated,
                            fmt::format("it has {} bytes, and a section reaches to byte {}", m_file.size(),
                                        std::uint64_t{section.offset} + section.size)};
        if (!m_sections.empty() && section.address < m_sections.back().address)
            throw BadBinary{Defect::Malformed, "its sections are out of order"};
        m_sections.push_back(section);
    }
}

std::uint32_t Layout::directory(std::uint32_t index) const
{
    return index < m_directoryCount ? ByteView(m_headers).u32(m_directories + (index * 8ULL)) : 0;
}

const Layout::Section* Layout::sectionAt(std::uint32_t address) const
{
    const auto after = std::ranges::upper_bound(m_sections, address, {}, &Section::address);
    if (address == 0 || after == m_sections.begin())
        return nullptr;
    const auto& section = *std::prev(after);
    return address - section.address < section.size ? &section : nullptr;
}

std::string Layout::readAt(std::uint32_t address, std::uint64_t most) const
{
    const auto* section = sectionAt(address);
    if (section == nullptr)
        return {};
    const std::uint64_t skipped = address - section->address;
    return m_file.read(section->offset + skipped, std::min(most, section->size - skipped));
}

// A table's parts may lie apart: delvewheel writes new DLL names wherever a section has room to spare.
std::vector<bool> Layout::sectionsWithTables() const
{
    std::vector<bool> needed(m_sections.size());
    const auto need = [&](std::uint32_t address) {
        if (const auto* section = sectionAt(address))
            needed[static_cast<std::size_t>(section - m_sections.data())] = true;
    };
    // The first of `addresses` is that of the DLL's name, which the entry that ends a table lacks.
    const auto walk = [&](Directory which, std::uint64_t entrySize, std::uint64_t most,
                          std::initializer_list<std::uint64_t> addresses) {
        const auto table = readAt(directory(which), entrySize * most);
        if (directory(which) != 0 && table.size() < entrySize && which != DelayImports)
            throw BadBinary{Defect::BeyondReader, "its import or export table lies outside its sections"};
        need(directory(which));
        const ByteView entries(table);
        for (std::uint64_t at = 0; at + entrySize <= table.size(); at += entrySize) {
            if (which != Exports && entries.u32(at + *addresses.begin()) == 0)
                break;
            for (const auto field : addresses)
                need(entries.u32(at + field));
        }
    };
    walk(Exports, 40, 1, {12, 28, 32, 36});
    walk(Imports, 20, mostLibraries, {12, 0, 16});
    walk(DelayImports, 32, mostLibraries, {4, 12, 16});
    return needed;
}

std::string Layout::tablesOnly() const
{
    const auto needed = sectionsWithTables();
    constexpr std::uint64_t alignment = 512;
    std::uint64_t total = m_headers.size() + alignment;
    for (std::size_t i = 0; i < needed.size(); ++i)
        total += needed[i] ? m_sections[i].size + alignment : 0;
    if (total > tablesLimit)
        throw BadBinary{Defect::BeyondReader, "the sections that hold its tables pass the limit of 1 GiB"};

    auto image = m_headers;
    image.reserve(total);
    put32(image, m_coffHeader + 8, 0); // the COFF symbols and their count
    put32(image, m_coffHeader + 12, 0);
    put32(image, m_coffHeader + coffHeaderSize + 36, alignment);
    for (std::uint32_t index = 0; index < m_directoryCount; ++index)
        if (index != Exports && index != Imports && index != DelayImports)
            image.replace(m_directories + (index * 8ULL), 8, 8, '\0');
    for (std::size_t i = 0; i < needed.size(); ++i) {
        image.resize((image.size() + alignment - 1) / alignment * alignment);
        const std::uint64_t size = needed[i] ? m_sections[i].size : 0;
        put32(image, m_sectionTable + (i * sectionHeaderSize) + 16, size);
        put32(image, m_sectionTable + (i * sectionHeaderSize) + 20, image.size());
        constexpr std::uint64_t piece = 1U << 20U;
        for (std::uint64_t done = 0; done < size; done += piece)
            image += m_file.read(m_sections[i].offset + done, std::min(piece, size - done));
    }
    return image;
}

std::uint32_t Layout::exportedNames() const
{
    const auto table = readAt(directory(Exports), 28);
    return table.empty() ? 0 : ByteView(table).u32(24);
}

bool Layout::isCode(std::uint32_t address) const
{
    const auto* section = sectionAt(address);
    return section != nullptr && (section->flags & executable) != 0;
}

std::vector<FileRange> Layout::constantData() const
{
    // MSVC puts string literals among the writable data unless it is asked to pool them.
    std::vector<FileRange> ranges;
    for (const auto& section : m_sections)
        if ((section.flags & (holdsData | executable | discardable)) == holdsData)
            ranges.push_back({section.offset, section.size});
    return ranges;
}

// The numbers of a version resource are in a VS_FIXEDFILEINFO, which starts with a signature and its own version.
std::string Layout::fileVersion() const
{
    const auto resources = readAt(directory(Resources), headersLimit);
    const auto at = resources.find("\xbd\x04\xef\xfe\0\0\1\0"sv);
    if (at == std::string::npos || resources.size() - at < 16)
        return {};
    const ByteView info(resources);
    return fmt::format("{}.{}.{}.{}", info.u16(at + 10), info.u16(at + 8), info.u16(at + 14), info.u16(at + 12));
}

} // namespace ldscope::pe
