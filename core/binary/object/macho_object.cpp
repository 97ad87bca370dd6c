#include "core/binary/object/object_builder.h"

#include <llvm/Object/MachO.h>

#include <map>

namespace ldscope {

namespace MachO = llvm::MachO;

namespace {

// LLVM checks the load commands, and where each table and symbol points, when it opens the file.
class MachOObject {
public:
    MachOObject(const llvm::object::MachOObjectFile& file, ObjectBuilder& builder)
        : m_file(file)
        , m_builder(builder)
    {
    }

    void read()
    {
        for (const auto& section : m_file.sections())
            m_isCode.push_back((flagsOf(section) & (MachO::S_ATTR_PURE_INSTRUCTIONS | MachO::S_ATTR_SOME_INSTRUCTIONS))
                               != 0);
        for (const auto& symbol : m_file.symbols()) {
            if (m_file.is64Bit())
                readSymbol(m_file.getSymbol64TableEntry(symbol.getRawDataRefImpl()));
            else
                readSymbol(m_file.getSymbolTableEntry(symbol.getRawDataRefImpl()));
        }
        for (const auto& section : m_file.sections()) {
            const auto type = flagsOf(section) & MachO::SECTION_TYPE;
            if (!MachO::isVirtualSection(type) && (flagsOf(section) & MachO::S_ATTR_DEBUG) == 0)
                m_builder.addSection(checked(section.getContents()), m_isCode[section.getIndex()]);
            if (type == MachO::S_MOD_INIT_FUNC_POINTERS || type == MachO::S_INIT_FUNC_OFFSETS)
                readInitializers(section);
        }
    }

private:
    std::uint32_t flagsOf(const llvm::object::SectionRef& section) const
    {
        const auto raw = section.getRawDataRefImpl();
        return m_file.is64Bit() ? m_file.getSection64(raw).flags : m_file.getSection(raw).flags;
    }

    void readSymbol(const auto& entry)
    {
        using enum ObjectSymbol::Binding;
        const auto name =
            m_names.emplace_back(m_builder.counted(ByteView(m_file.getStringTableData()).text(entry.n_strx)));
        if ((entry.n_type & MachO::N_STAB) != 0)
            return;
        const bool isCode =
            entry.n_sect != MachO::NO_SECT && entry.n_sect <= m_isCode.size() && m_isCode[entry.n_sect - 1];
        if (isCode && !name.starts_with("ltmp"))
            m_functions.try_emplace(entry.n_value, name);
        // An N_WEAK_REF import may be absent at run time, but still pulls a member in at link time.
        if ((entry.n_type & MachO::N_EXT) == 0)
            m_builder.addLocalSymbol(name);
        else if ((entry.n_type & MachO::N_TYPE) == MachO::N_UNDF)
            m_builder.addSymbol({name, entry.n_value == 0 ? Undefined : Common});
        else
            m_builder.addSymbol({name, (entry.n_desc & MachO::N_WEAK_DEF) != 0 ? Weak : Strong,
                                 isCode ? SymbolType::Function : SymbolType::Data});
    }

    // An external relocation names its function. Otherwise the pointer holds the function's address.
    void readInitializers(const llvm::object::SectionRef& section)
    {
        const std::string_view pointers = checked(section.getContents());
        for (const auto& relocation : section.relocations()) {
            const auto entry = m_file.getRelocation(relocation.getRawDataRefImpl());
            const auto index = m_file.getPlainRelocationSymbolNum(entry);
            if (m_file.getPlainRelocationExternal(entry) && index < m_names.size()) {
                m_builder.addInitializer(m_names[index]);
            } else {
                const auto found =
                    m_functions.find(ByteView(pointers).word(m_file.getAnyRelocationAddress(entry), m_file.is64Bit()));
                m_builder.addInitializer(found == m_functions.end() ? "__mod_init_func" : found->second);
            }
        }
    }

    const llvm::object::MachOObjectFile& m_file;
    ObjectBuilder& m_builder;
    std::vector<bool> m_isCode;                            // by section
    std::vector<std::string_view> m_names;                 // by symbol
    std::map<std::uint64_t, std::string_view> m_functions; // by address
};

} // namespace

void readMachOObject(const FileParts& file, ObjectBuilder& builder)
{
    builder.object.format = Format::MachO;
    const ByteView header(file.head());
    builder.object.machine = machineOf(Format::MachO, header.u32(offsetof(MachO::mach_header, cputype)));
    if (header.u32(offsetof(MachO::mach_header, filetype)) != MachO::MH_OBJECT)
        throw BadBinary{Defect::Malformed, "it is a linked Mach-O file, not an object"};
    const auto bytes = file.read(0, file.size());
    const auto parsed = checked(llvm::object::MachOObjectFile::create({bytes, {}}, /*IsLittleEndian=*/true,
                                                                      header.u32(0) == MachO::MH_MAGIC_64));
    MachOObject(*parsed, builder).read();
    builder.finish();
}

} // namespace ldscope
