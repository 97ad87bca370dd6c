#include "core/binary/machine_codes.h"
#include "core/binary/object/object_reader.h"

#include <algorithm>
#include <map>
#include <set>

namespace ldscope {
namespace {

using Binding = ObjectSymbol::Binding;

enum SectionType : std::uint8_t { SymbolTable = 2, Rela = 4, NoBits = 8, Rel = 9, ExtendedIndexes = 18 };
constexpr std::uint64_t allocated = 0x2;
constexpr std::uint64_t executable = 0x4;
constexpr std::uint64_t inGroup = 0x200;
constexpr std::uint64_t firstReservedIndex = 0xff00;
constexpr std::uint64_t commonIndex = 0xfff2;
constexpr std::uint64_t escapeIndex = 0xffff;

struct Section {
    std::uint64_t name, type, flags, offset, size, link, info;
    const Section* relocations = nullptr;
};

struct Symbol {
    std::string_view name;
    std::uint64_t section = 0; // 0 when undefined, absolute or common
    std::uint64_t value = 0;
    std::uint64_t size = 0;
    SymbolType type = SymbolType::Unknown;
};

struct Relocation {
    std::uint64_t offset;
    const Symbol* symbol;
    std::uint64_t addend;
};

SymbolType typeOf(std::uint64_t info)
{
    switch (info & 0xfU) {
    case 1:
        return SymbolType::Data;
    case 2:
        return SymbolType::Function;
    case 6:
        return SymbolType::ThreadLocal;
    case 10:
        return SymbolType::IndirectFunction;
    default:
        return SymbolType::Unknown;
    }
}

// Compilers put the work of an initializer into these, and call them without a relocation.
bool isInitializerPart(const Symbol& symbol)
{
    return symbol.type == SymbolType::Function
        && (symbol.name.starts_with("_Z41__static_initialization_and_destruction")
            || symbol.name.starts_with("__cxx_global_var_init"));
}

class ElfObject {
public:
    explicit ElfObject(ObjectReader& reader)
        : m_reader(reader)
    {
    }

    void read()
    {
        const auto identity = m_reader.read(0, 6);
        m_word = identity.number(4, 1) == 2 ? 8 : 4;
        m_reader.bigEndian = identity.number(5, 1) == 2;
        const auto header = m_reader.read(0, 40 + (3 * m_word));
        m_reader.object.format = Format::Elf;
        m_reader.object.machine = elfMachine(header.number(18, 2));
        if (header.number(16, 2) != 1)
            return m_reader.refuse("it is a linked ELF file, not an object");

        const auto names = readSections(header);
        readSymbols();
        for (const auto& section : m_sections) {
            if ((section.flags & allocated) == 0 || section.type == NoBits)
                continue;
            m_reader.addSection(section.offset, section.size, (section.flags & executable) != 0);
            const auto name = names.text(section.name);
            if (name.starts_with(".init_array") || name.starts_with(".ctors") || name == ".preinit_array")
                readInitializers(section, name);
        }
    }

private:
    Fields contents(const Section& section) { return m_reader.read(section.offset, section.size); }
    Fields contents(std::uint64_t index) { return index < m_sections.size() ? contents(m_sections[index]) : Fields{}; }

    Section sectionAt(const Fields& entry) const
    {
        const auto w = m_word;
        return {entry.number(0, 4),           entry.number(4, 4),           entry.number(8, w),
                entry.number(8 + (2 * w), w), entry.number(8 + (3 * w), w), entry.number(8 + (4 * w), 4),
                entry.number(12 + (4 * w), 4)};
    }

    // Returns the table of their names.
    Fields readSections(const Fields& header)
    {
        const auto start = header.number(24 + (2 * m_word), m_word);
        const auto entrySize = 16 + (6 * m_word);
        auto count = header.number(36 + (3 * m_word), 2);
        auto namesIndex = header.number(38 + (3 * m_word), 2);
        if (count == 0 || namesIndex == escapeIndex) { // too large for the header, so kept in section 0
            const auto first = sectionAt(m_reader.read(start, entrySize));
            count = count == 0 ? first.size & UINT32_MAX : count;
            namesIndex = namesIndex == escapeIndex ? first.link : namesIndex;
        }
        const auto table = m_reader.read(start, count * entrySize);
        m_sections.reserve(table.bytes.size() / entrySize);
        for (std::size_t at = 0; at < table.bytes.size(); at += entrySize)
            m_sections.push_back(sectionAt(table.slice(at)));
        for (const auto& section : m_sections)
            if ((section.type == Rela || section.type == Rel) && section.info < m_sections.size())
                m_sections[section.info].relocations = &section;
        return contents(namesIndex);
    }

    void readSymbols()
    {
        const auto header = std::ranges::find(m_sections, SymbolTable, &Section::type);
        if (header == m_sections.end())
            return;
        const auto table = contents(*header);
        const auto names = contents(header->link);
        const auto extension = std::ranges::find(m_sections, ExtendedIndexes, &Section::type);
        const auto largeIndexes = extension == m_sections.end() ? Fields{} : contents(*extension);
        const bool wide = m_word == 8;
        const std::size_t entrySize = wide ? 24 : 16;
        m_symbols.reserve(table.bytes.size() / entrySize);
        for (std::size_t i = 0; i < table.bytes.size() / entrySize; ++i) {
            const auto entry = table.slice(i * entrySize);
            const auto info = entry.number(wide ? 4 : 12, 1);
            const auto index = entry.number(wide ? 6 : 14, 2);
            auto section = index == escapeIndex ? largeIndexes.number(i * 4, 4) : index;
            if ((index >= firstReservedIndex && index != escapeIndex) || section >= m_sections.size())
                section = 0;
            m_symbols.push_back({names.text(entry.number(0, 4)), section, entry.number(m_word, m_word),
                                 entry.number(2 * m_word, m_word), typeOf(info)});
            publish(m_symbols.back(), info >> 4U, index);
        }
    }

    void publish(const Symbol& symbol, std::uint64_t bind, std::uint64_t index)
    {
        if (bind == 0) {
            if (symbol.type != SymbolType::Unknown)
                m_reader.addLocalSymbol(symbol.name);
            return;
        }
        if (symbol.name == "__gnu_lto_slim")
            m_reader.object.isBitcode = true;
        auto binding = Binding::Strong;
        if (index == 0)
            binding = bind == 2 ? Binding::WeakUndefined : Binding::Undefined;
        else if (index == commonIndex)
            binding = Binding::Common;
        else if (bind != 1 || (m_sections[symbol.section].flags & inGroup) != 0)
            binding = Binding::Weak;
        m_reader.addSymbol({symbol.name, binding, symbol.type});
    }

    const std::vector<Relocation>& relocationsOf(const Section& section)
    {
        const auto [known, isNew] = m_relocations.try_emplace(&section);
        if (!isNew || !section.relocations)
            return known->second;
        const bool hasAddend = section.relocations->type == Rela;
        const auto table = contents(*section.relocations);
        const auto patched = hasAddend ? Fields{} : contents(section);
        for (std::size_t at = 0; at < table.bytes.size(); at += m_word * (hasAddend ? 3 : 2)) {
            const auto offset = table.number(at, m_word);
            const auto index = table.number(at + m_word, m_word) >> (m_word == 8 ? 32U : 8U);
            if (index != 0 && index < m_symbols.size())
                known->second.push_back(
                    {offset, &m_symbols[index],
                     hasAddend ? table.number(at + (2 * m_word), m_word) : patched.number(offset, m_word)});
        }
        return known->second;
    }

    void readInitializers(const Section& array, std::string_view arrayName)
    {
        if (m_functions.empty())
            for (const auto& symbol : m_symbols)
                if (symbol.type == SymbolType::Function)
                    m_functions.try_emplace({symbol.section, symbol.value}, &symbol);
        for (const auto& entry : relocationsOf(array)) {
            const auto found = m_functions.find({entry.symbol->section, entry.symbol->value + entry.addend});
            if (entry.symbol->section == 0 || found == m_functions.end())
                m_reader.addInitializer(entry.symbol->name.empty() ? arrayName : entry.symbol->name);
            else
                m_reader.addInitializer(found->second->name, onlySetsUpIostreams(*found->second));
        }
    }

    // Such a function constructs one std::ios_base::Init, registers its destructor and touches nothing else.
    bool onlySetsUpIostreams(const Symbol& function)
    {
        // A file has one such initializer at most, and it is the compiler's own.
        if (!function.name.starts_with("_GLOBAL__") || ++m_examined > 16)
            return false;
        bool setsUp = false;
        std::set<std::pair<std::uint64_t, std::uint64_t>> variables;
        for (const auto& part : m_symbols) {
            if (&part != &function && !isInitializerPart(part))
                continue;
            for (const auto& use : relocationsOf(m_sections[part.section])) {
                if (use.offset < part.value || use.offset - part.value >= part.size)
                    continue;
                const auto name = use.symbol->name;
                if (name.starts_with("_ZNSt8ios_base4Init"))
                    setsUp = true;
                else if (name == "__cxa_atexit" || name == "__aeabi_atexit" || name == "__dso_handle"
                         || name == "_GLOBAL_OFFSET_TABLE_" || name.starts_with("__x86.get_pc_thunk"))
                    continue;
                else if (name.empty() || name == "_ZStL8__ioinit")
                    variables.emplace(use.symbol->section, use.symbol->value + use.addend);
                else if (!isInitializerPart(*use.symbol))
                    return false;
            }
        }
        // With -ffunction-sections the call of a part is a relocation against that part's section.
        std::erase_if(variables, [&](const auto& place) {
            const auto called = m_functions.find({place.first, 0});
            return called != m_functions.end() && isInitializerPart(*called->second);
        });
        return setsUp && variables.size() <= 1;
    }

    ObjectReader& m_reader;
    std::size_t m_word = 8;
    int m_examined = 0;
    std::vector<Section> m_sections;
    std::vector<Symbol> m_symbols;
    std::map<std::pair<std::uint64_t, std::uint64_t>, const Symbol*> m_functions; // by section and offset
    std::map<const Section*, std::vector<Relocation>> m_relocations;
};

} // namespace

void readElfObject(ObjectReader& reader)
{
    ElfObject(reader).read();
}

} // namespace ldscope
