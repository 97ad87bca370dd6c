#include "core/binary/machine_codes.h"
#include "core/binary/object/object_reader.h"

namespace ldscope {
namespace {

using Binding = ObjectSymbol::Binding;

constexpr std::size_t sectionSize = 40;
constexpr std::uint64_t holdsCode = 0x20;
constexpr std::uint64_t holdsData = 0x40;
constexpr std::uint64_t comdat = 0x1000;
constexpr std::uint64_t discardable = 0x02000000;

class CoffObject {
public:
    explicit CoffObject(ObjectReader& reader)
        : m_reader(reader)
    {
    }

    void read()
    {
        m_reader.object.format = Format::Pe;
        const auto header = m_reader.read(0, 20);
        const bool extended = header.number(0, 4) == 0xffff0000;
        m_reader.object.machine = coffMachine(header.number(extended ? 6 : 0, 2));
        if (!extended) {
            m_sections = m_reader.read(20 + header.number(16, 2), header.number(2, 2) * sectionSize);
            readSymbols(header.number(8, 4), header.number(12, 4), 2);
        } else if (header.number(4, 2) == 0) {
            readImport(header);
        } else if (header.number(12, 4) == 0xd1baa1c7) { // the start of /bigobj's class ID
            const auto counts = m_reader.read(44, 12);
            m_sections = m_reader.read(56, counts.number(0, 4) * sectionSize);
            readSymbols(counts.number(4, 4), counts.number(8, 4), 4);
        } else { // compiled with /GL
            m_reader.object.isBitcode = true;
        }
        for (std::size_t at = 0; at < m_sections.bytes.size(); at += sectionSize)
            readSection(m_sections.slice(at, sectionSize));
    }

private:
    // A member of an import library stands for one export of a DLL.
    void readImport(const Fields& header)
    {
        const auto name = m_reader.read(20, header.number(12, 4)).text(0);
        m_importName = "__imp_" + std::string(name);
        m_reader.addSymbol({m_importName, Binding::Weak, SymbolType::Data});
        if ((header.number(18, 2) & 0x3U) == 0)
            m_reader.addSymbol({name, Binding::Weak, SymbolType::Function});
        m_reader.object.ownNames();
    }

    void readSymbols(std::uint64_t start, std::uint64_t count, std::size_t indexWidth)
    {
        if (count == 0)
            return;
        const auto entrySize = 16 + indexWidth;
        const auto table = m_reader.read(start, count * entrySize);
        const auto end = start + (count * entrySize);
        m_longNames = m_reader.read(end, m_reader.read(end, 4).number(0, 4));
        m_names.resize(table.bytes.size() / entrySize);
        for (std::size_t i = 0; i < m_names.size(); ++i) {
            const auto entry = table.slice(i * entrySize, entrySize);
            const auto name = entry.number(0, 4) == 0 ? m_longNames.text(entry.number(4, 4)) : entry.text(0, 8);
            m_names[i] = name;
            const auto section = entry.number(12, indexWidth);
            const auto storage = entry.number(14 + indexWidth, 1);
            const auto flags = section == 0 ? 0 : m_sections.number(((section - 1) * sectionSize) + 36, 4);
            const auto type = (flags & holdsCode) != 0 ? SymbolType::Function : SymbolType::Data;
            if (storage == 105) // a weak external, which falls back on another symbol
                m_reader.addSymbol({name, Binding::Weak});
            else if (storage != 2)
                m_reader.addLocalSymbol(name);
            else if (section == 0)
                m_reader.addSymbol({name, entry.number(8, 4) == 0 ? Binding::Undefined : Binding::Common});
            else
                m_reader.addSymbol({name, (flags & comdat) != 0 ? Binding::Weak : Binding::Strong, type});
            i += entry.number(15 + indexWidth, 1);
        }
    }

    void readSection(const Fields& section)
    {
        auto name = section.text(0, 8);
        if (name.starts_with('/'))
            name = m_longNames.text(parseNumber(name.substr(1)).value_or(0));
        const auto flags = section.number(36, 4);
        const auto size = section.number(16, 4);
        const auto offset = section.number(20, 4);
        if (name == ".drectve")
            readDirectives(m_reader.read(offset, size).bytes);
        else if ((flags & (holdsCode | holdsData)) != 0 && (flags & discardable) == 0)
            m_reader.addSection(offset, size, (flags & holdsCode) != 0);
        if (!name.starts_with(".CRT$XC") && !name.starts_with(".CRT$XI") && !name.starts_with(".ctors"))
            return;
        const auto relocations = m_reader.read(section.number(24, 4), section.number(32, 2) * 10);
        for (std::size_t at = 0; at < relocations.bytes.size(); at += 10)
            if (const auto index = relocations.number(at + 4, 4); index < m_names.size())
                m_reader.addInitializer(m_names[index]);
    }

    // What #pragma comment(linker, "/include:name") leaves behind.
    void readDirectives(std::string_view directives)
    {
        for (auto word : split(directives, ' ')) {
            if (word.size() <= 9 || !equalIgnoringCase(word.substr(1, 8), "include:"))
                continue;
            word.remove_prefix(word[9] == '"' ? 10 : 9);
            m_reader.addSymbol({word.substr(0, word.find('"')), Binding::Undefined});
        }
    }

    ObjectReader& m_reader;
    Fields m_sections;
    Fields m_longNames;
    std::vector<std::string_view> m_names;
    std::string m_importName;
};

} // namespace

void readCoffObject(ObjectReader& reader)
{
    CoffObject(reader).read();
}

} // namespace ldscope
