#include "core/binary/object/object_reader.h"

#include <map>

namespace ldscope {
namespace {

using Binding = ObjectSymbol::Binding;

struct Section {
    std::uint64_t size, offset, relocations, relocationCount, flags;

    std::uint64_t type() const { return flags & 0xffU; }
    bool isCode() const { return (flags & 0x80000400U) != 0; }
    bool isDebug() const { return (flags & 0x02000000U) != 0; }
    bool isZeroFill() const { return type() == 0x1 || type() == 0xc || type() == 0x12; }
    bool holdsInitializers() const { return type() == 0x9 || type() == 0x16; }
};

class MachOObject {
public:
    explicit MachOObject(ObjectReader& reader)
        : m_reader(reader)
    {
    }

    void read()
    {
        const auto header = m_reader.read(0, 28);
        m_word = header.number(0, 1) == 0xCF ? 8 : 4;
        m_reader.object.format = Format::MachO;
        m_reader.object.machine = machOMachine(header.number(4, 4));
        if (header.number(12, 4) != 1)
            return m_reader.refuse("it is a linked Mach-O file, not an object");

        Fields symbolTable;
        for (auto rest = m_reader.read(24 + m_word, header.number(20, 4)); rest.number(4, 4) >= 8;
             rest = rest.slice(rest.number(4, 4))) {
            const auto command = rest.slice(0, rest.number(4, 4));
            const auto type = command.number(0, 4);
            if (type == 0x1 || type == 0x19)
                readSegment(command);
            else if (type == 0x2)
                symbolTable = command;
        }
        readSymbols(symbolTable);
        for (const auto& section : m_sections) {
            if (!section.isZeroFill() && !section.isDebug())
                m_reader.addSection(section.offset, section.size, section.isCode());
            if (section.holdsInitializers())
                readInitializers(section);
        }
    }

private:
    void readSegment(const Fields& command)
    {
        const auto w = m_word;
        const std::size_t entrySize = w == 8 ? 80 : 68;
        for (auto at = 40 + (4 * w); at + entrySize <= command.bytes.size(); at += entrySize) {
            const auto tail = command.slice(at + 32 + (2 * w));
            m_sections.push_back({command.number(at + 32 + w, w), tail.number(0, 4), tail.number(8, 4),
                                  tail.number(12, 4), tail.number(16, 4)});
        }
    }

    void readSymbols(const Fields& command)
    {
        const auto entrySize = 8 + m_word;
        const auto table = m_reader.read(command.number(8, 4), command.number(12, 4) * entrySize);
        const auto names = m_reader.read(command.number(16, 4), command.number(20, 4));
        for (std::size_t at = 0; at < table.bytes.size(); at += entrySize) {
            const auto name = m_names.emplace_back(names.text(table.number(at, 4)));
            const auto type = table.number(at + 4, 1);
            const auto section = table.number(at + 5, 1) - 1;
            const auto description = table.number(at + 6, 2);
            const auto value = table.number(at + 8, m_word);
            if ((type & 0xe0U) != 0) // for debuggers
                continue;
            const bool isCode = section < m_sections.size() && m_sections[section].isCode();
            if (isCode && !name.starts_with("ltmp"))
                m_functions.try_emplace(value, name);
            // A weak import (0x40) may be absent at run time, but still pulls a member in at link time.
            if ((type & 0x1U) == 0)
                m_reader.addLocalSymbol(name);
            else if ((type & 0xeU) == 0)
                m_reader.addSymbol({name, value == 0 ? Binding::Undefined : Binding::Common});
            else
                m_reader.addSymbol({name, (description & 0x80U) != 0 ? Binding::Weak : Binding::Strong,
                                    isCode ? SymbolType::Function : SymbolType::Data});
        }
    }

    void readInitializers(const Section& section)
    {
        const auto pointers = m_reader.read(section.offset, section.size);
        const auto table = m_reader.read(section.relocations, section.relocationCount * 8);
        for (std::size_t at = 0; at < table.bytes.size(); at += 8) {
            const auto info = table.number(at + 4, 4);
            const bool bySymbol = (info & 0x08000000U) != 0;
            const auto index = info & 0xffffffU;
            const auto byAddress = m_functions.find(pointers.number(table.number(at, 4), m_word));
            if (bySymbol && index < m_names.size())
                m_reader.addInitializer(m_names[index]);
            else
                m_reader.addInitializer(byAddress == m_functions.end() ? "__mod_init_func" : byAddress->second);
        }
    }

    ObjectReader& m_reader;
    std::size_t m_word = 8;
    std::vector<Section> m_sections;
    std::vector<std::string_view> m_names;
    std::map<std::uint64_t, std::string_view> m_functions; // by address
};

} // namespace

Machine machOMachine(std::uint64_t cpuType)
{
    const bool wide = (cpuType & 0x01000000U) != 0;
    if ((cpuType & 0xffU) == 7)
        return wide ? Machine::X86_64 : Machine::X86;
    if ((cpuType & 0xffU) == 12)
        return wide ? Machine::Arm64 : Machine::Arm;
    return Machine::Unknown;
}

void readMachOObject(ObjectReader& reader)
{
    MachOObject(reader).read();
}

} // namespace ldscope
