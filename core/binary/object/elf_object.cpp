#include "core/binary/elf/dynamic_facts.h"
#include "core/binary/object/object_builder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

#include <map>
#include <set>

namespace ldscope {

namespace ELF = llvm::ELF;

namespace {

// ElfType is LLVM's name for a class and a byte order.
template <class ElfType> class ElfObject {
public:
    ElfObject(std::string_view bytes, ObjectBuilder& builder)
        : m_file(checked(ElfFile::create(bytes)))
        , m_sections(checked(m_file.sections()))
        , m_builder(builder)
    {
    }

    void read()
    {
        for (const auto& section : m_sections)
            if (section.sh_type == ELF::SHT_RELA || section.sh_type == ELF::SHT_REL)
                m_relocationTables[section.sh_info] = &section;
        if (const auto* table = findSection(ELF::SHT_SYMTAB))
            readSymbols(*table);
        const ByteView names(checked(m_file.getSectionStringTable(m_sections)));
        for (std::uint32_t index = 0; index < m_sections.size(); ++index) {
            const auto& section = m_sections[index];
            if ((section.sh_flags & ELF::SHF_ALLOC) == 0 || section.sh_type == ELF::SHT_NOBITS)
                continue;
            m_builder.addSection(contents(index), (section.sh_flags & ELF::SHF_EXECINSTR) != 0);
            const auto name = m_builder.counted(names.text(section.sh_name));
            if (name.starts_with(".init_array") || name.starts_with(".ctors") || name == ".preinit_array")
                readInitializers(index, name);
        }
    }

private:
    using ElfFile = llvm::object::ELFFile<ElfType>;
    using Shdr = ElfType::Shdr;
    using Place = std::pair<std::uint32_t, std::uint64_t>; // a section, and an offset in it

    struct Symbol {
        std::string_view name;
        std::uint32_t section; // 0 when undefined, absolute or common
        std::uint64_t value;
        std::uint64_t size;
        SymbolType type;

        // Compilers put the work of an initializer into these, and call them without a relocation.
        bool isInitializerPart() const
        {
            return type == SymbolType::Function
                && (name.starts_with("_Z41__static_initialization_and_destruction")
                    || name.starts_with("__cxx_global_var_init"));
        }
    };

    struct Relocation {
        std::uint64_t offset;
        const Symbol* symbol;
        Place target;
    };

    const Shdr* findSection(unsigned type) const
    {
        const auto* found =
            std::ranges::find_if(m_sections, [&](const Shdr& section) { return section.sh_type == type; });
        return found == m_sections.end() ? nullptr : found;
    }

    std::string_view contents(std::uint32_t section) const
    {
        return llvm::toStringRef(checked(m_file.getSectionContents(m_sections[section])));
    }

    void readSymbols(const Shdr& table)
    {
        const auto entries = checked(m_file.symbols(&table));
        const ByteView names(checked(m_file.getStringTableForSymtab(table, m_sections)));
        llvm::ArrayRef<typename ElfType::Word> largeIndexes;
        if (const auto* extension = findSection(ELF::SHT_SYMTAB_SHNDX))
            largeIndexes = checked(m_file.getSHNDXTable(*extension, m_sections));
        m_symbols.reserve(entries.size());
        for (const auto& entry : entries) {
            const auto section = checked(m_file.getSectionIndex(entry, entries, largeIndexes));
            const auto& symbol = m_symbols.emplace_back(
                m_builder.counted(names.text(entry.st_name)), section < m_sections.size() ? section : 0, entry.st_value,
                entry.st_size, elf::symbolTypeOf(entry.st_info).value_or(SymbolType::Unknown));
            if (entry.getBinding() != ELF::STB_LOCAL)
                m_builder.addSymbol({symbol.name, bindingOf(entry, m_sections[symbol.section]), symbol.type});
            else if (symbol.type != SymbolType::Unknown)
                m_builder.addLocalSymbol(symbol.name);
            m_builder.object.isBitcode |= symbol.name == "__gnu_lto_slim";
        }
    }

    static ObjectSymbol::Binding bindingOf(const ElfType::Sym& symbol, const Shdr& section)
    {
        using enum ObjectSymbol::Binding;
        if (symbol.st_shndx == ELF::SHN_UNDEF)
            return symbol.getBinding() == ELF::STB_WEAK ? WeakUndefined : Undefined;
        if (symbol.st_shndx == ELF::SHN_COMMON)
            return Common;
        return symbol.getBinding() == ELF::STB_GLOBAL && (section.sh_flags & ELF::SHF_GROUP) == 0 ? Strong : Weak;
    }

    const std::vector<Relocation>& relocationsOf(std::uint32_t section)
    {
        const auto [known, isNew] = m_relocations.try_emplace(section);
        const auto* table = m_relocationTables[section];
        if (!isNew || table == nullptr)
            return known->second;
        m_builder.counted(contents(table - m_sections.data()));
        const auto add = [&](const auto& entry, std::uint64_t addend) {
            if (const auto index = entry.getSymbol(m_file.isMips64EL()); index != 0 && index < m_symbols.size())
                known->second.push_back(
                    {entry.r_offset, &m_symbols[index], {m_symbols[index].section, m_symbols[index].value + addend}});
        };
        if (table->sh_type == ELF::SHT_RELA) {
            const auto entries = checked(m_file.relas(*table));
            for (const auto& entry : entries)
                add(entry, static_cast<ElfType::uint>(entry.r_addend));
        } else { // the addend is in the place that is to be patched
            const auto bytes = contents(section);
            const ByteView patched(bytes, !m_file.isLE());
            const auto entries = checked(m_file.rels(*table));
            for (const auto& entry : entries)
                add(entry,
                    entry.r_offset + sizeof(entry.r_offset) <= bytes.size()
                        ? patched.word(entry.r_offset, ElfType::Is64Bits)
                        : 0);
        }
        return known->second;
    }

    // In an object the array holds no addresses yet, only a relocation for each entry. That usually gives a section
    // and an offset, and the function is the symbol that lies there.
    void readInitializers(std::uint32_t array, std::string_view arrayName)
    {
        if (m_functions.empty())
            for (const auto& symbol : m_symbols)
                if (symbol.type == SymbolType::Function)
                    m_functions.try_emplace({symbol.section, symbol.value}, &symbol);
        for (const auto& entry : relocationsOf(array)) {
            const auto found = m_functions.find(entry.target);
            if (entry.symbol->section == 0 || found == m_functions.end())
                m_builder.addInitializer(entry.symbol->name.empty() ? arrayName : entry.symbol->name);
            else
                m_builder.addInitializer(found->second->name, onlySetsUpIostreams(*found->second));
        }
    }

    // Such a function constructs one std::ios_base::Init, registers its destructor and touches nothing else.
    // The relocations inside it and its parts show all that it touches.
    bool onlySetsUpIostreams(const Symbol& function)
    {
        // A file has one such initializer at most, and it is the compiler's own.
        if (!function.name.starts_with("_GLOBAL__") || ++m_examined > 16)
            return false;
        bool setsUp = false;
        std::set<Place> variables;
        for (const auto& part : m_symbols) {
            if (&part != &function && !part.isInitializerPart())
                continue;
            for (const auto& use : relocationsOf(part.section)) {
                if (use.offset < part.value || use.offset - part.value >= part.size)
                    continue;
                const auto name = use.symbol->name;
                if (name.starts_with("_ZNSt8ios_base4Init"))
                    setsUp = true;
                else if (name == "__cxa_atexit" || name == "__aeabi_atexit" || name == "__dso_handle"
                         || name == "_GLOBAL_OFFSET_TABLE_" || name.starts_with("__x86.get_pc_thunk"))
                    continue;
                else if (name.empty() || name == "_ZStL8__ioinit")
                    variables.insert(use.target);
                else if (!use.symbol->isInitializerPart())
                    return false;
            }
        }
        // With -ffunction-sections the call of a part is a relocation against that part's section.
        std::erase_if(variables, [&](const Place& place) {
            const auto called = m_functions.find({place.first, 0});
            return called != m_functions.end() && called->second->isInitializerPart();
        });
        return setsUp && variables.size() <= 1;
    }

    ElfFile m_file;
    llvm::ArrayRef<Shdr> m_sections;
    ObjectBuilder& m_builder;
    int m_examined = 0;
    std::vector<Symbol> m_symbols;
    std::map<Place, const Symbol*> m_functions;
    // Both by the section that is patched.
    std::unordered_map<std::uint32_t, const Shdr*> m_relocationTables;
    std::map<std::uint32_t, std::vector<Relocation>> m_relocations;
};

} // namespace

void readElfObject(const FileParts& file, ObjectBuilder& builder)
{
    using namespace llvm::object;
    builder.object.format = Format::Elf;
    const bool bigEndian = ByteView(file.head()).u8(ELF::EI_DATA) == ELF::ELFDATA2MSB;
    const ByteView header(file.head(), bigEndian);
    builder.object.machine = machineOf(Format::Elf, header.u16(offsetof(ELF::Elf64_Ehdr, e_machine)));
    if (header.u16(offsetof(ELF::Elf64_Ehdr, e_type)) != ELF::ET_REL)
        throw BadBinary{Defect::Malformed, "it is a linked ELF file, not an object"};
    const auto bytes = file.read(0, file.size());
    if (header.u8(ELF::EI_CLASS) == ELF::ELFCLASS64)
        bigEndian ? ElfObject<ELF64BE>(bytes, builder).read() : ElfObject<ELF64LE>(bytes, builder).read();
    else
        bigEndian ? ElfObject<ELF32BE>(bytes, builder).read() : ElfObject<ELF32LE>(bytes, builder).read();
    builder.finish();
}

} // namespace ldscope
