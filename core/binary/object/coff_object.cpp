#include "core/binary/object/object_builder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/COFF.h>

namespace ldscope {

namespace COFF = llvm::COFF;

namespace {

using CoffFile = llvm::object::COFFObjectFile;

void readCoffSymbol(const CoffFile& file, llvm::object::COFFSymbolRef symbol, ObjectBuilder& builder)
{
    using enum ObjectSymbol::Binding;
    const auto name = builder.counted(checked(file.getSymbolName(symbol)));
    const auto* section = checked(file.getSection(symbol.getSectionNumber())); // null for the special numbers
    const std::uint32_t flags = section ? std::uint32_t{section->Characteristics} : 0;
    if (symbol.isWeakExternal()) // it falls back on another symbol
        builder.addSymbol({name, Weak});
    else if (!symbol.isExternal())
        builder.addLocalSymbol(name);
    else if (symbol.isUndefined() || symbol.isCommon())
        builder.addSymbol({name, symbol.isCommon() ? Common : Undefined});
    else
        builder.addSymbol({name, (flags & COFF::IMAGE_SCN_LNK_COMDAT) != 0 ? Weak : Strong,
                           (flags & COFF::IMAGE_SCN_CNT_CODE) != 0 ? SymbolType::Function : SymbolType::Data});
}

// What #pragma comment(linker, "/include:name") leaves behind.
void readDirectives(std::string_view directives, ObjectBuilder& builder)
{
    for (auto word : split(builder.counted(directives), ' ')) {
        if (word.size() <= 9 || !equalIgnoringCase(word.substr(1, 8), "include:"))
            continue;
        word.remove_prefix(word[9] == '"' ? 10 : 9);
        builder.addSymbol({word.substr(0, word.find('"')), ObjectSymbol::Binding::Undefined});
    }
}

void readCoffSection(const CoffFile& file, const llvm::object::coff_section* section, ObjectBuilder& builder)
{
    const auto name = builder.counted(checked(file.getSectionName(section)));
    const std::uint32_t flags = section->Characteristics;
    llvm::ArrayRef<std::uint8_t> contents;
    checked(file.getSectionContents(section, contents));
    if (name == ".drectve")
        readDirectives(llvm::toStringRef(contents), builder);
    else if ((flags & (COFF::IMAGE_SCN_CNT_CODE | COFF::IMAGE_SCN_CNT_INITIALIZED_DATA)) != 0
             && (flags & COFF::IMAGE_SCN_MEM_DISCARDABLE) == 0)
        builder.addSection(llvm::toStringRef(contents), (flags & COFF::IMAGE_SCN_CNT_CODE) != 0);
    if (!name.starts_with(".CRT$XC") && !name.starts_with(".CRT$XI") && !name.starts_with(".ctors"))
        return;
    // For a table outside the file, LLVM gives a null pointer and no error.
    const auto relocations = file.getRelocations(section);
    if (relocations.data() == nullptr && !relocations.empty())
        throw BadBinary{Defect::Truncated, "a table reaches past the end of the file"};
    for (const auto& relocation : relocations)
        builder.addInitializer(checked(file.getSymbolName(checked(file.getSymbol(relocation.SymbolTableIndex)))));
}

// A member of an import library stands for one export of a DLL. Its header is followed by that name.
void readImportMember(std::string_view bytes, ObjectBuilder& builder)
{
    const ByteView fields(bytes);
    const auto name = fields.text(sizeof(COFF::ImportHeader));
    const auto slot = "__imp_" + std::string(name);
    builder.addSymbol({slot, ObjectSymbol::Binding::Weak, SymbolType::Data});
    if (COFF::ImportHeader{.TypeInfo = fields.u16(offsetof(COFF::ImportHeader, TypeInfo))}.getType()
        == COFF::IMPORT_CODE)
        builder.addSymbol({name, ObjectSymbol::Binding::Weak, SymbolType::Function});
    builder.finish();
}

} // namespace

void readCoffObject(const FileParts& file, ObjectBuilder& builder)
{
    builder.object.format = Format::Pe;
    // Import members, /bigobj objects and those compiled with /GL start alike, and name their CPU further on.
    const ByteView header(file.head());
    const bool isExtended = header.u32(0) == 0xffff0000;
    builder.object.machine = machineOf(Format::Pe, header.u16(isExtended ? offsetof(COFF::ImportHeader, Machine) : 0));
    const auto bytes = file.read(0, file.size());
    if (isExtended && header.u16(offsetof(COFF::ImportHeader, Version)) == 0)
        return readImportMember(bytes, builder);
    builder.object.isBitcode = isExtended && llvm::identify_magic(bytes) != llvm::file_magic::coff_object;
    if (builder.object.isBitcode)
        return;

    const auto parsed = checked(CoffFile::create({bytes, {}}));
    // LLVM opens a file whose symbol table is damaged as one that has none.
    if (parsed->getNumberOfSymbols() != parsed->getRawNumberOfSymbols())
        throw BadBinary{Defect::Malformed, "its symbol table is damaged"};
    for (std::uint32_t index = 0; index < parsed->getNumberOfSymbols(); ++index) {
        const auto symbol = checked(parsed->getSymbol(index));
        readCoffSymbol(*parsed, symbol, builder);
        index += symbol.getNumberOfAuxSymbols();
    }
    for (std::uint32_t number = 1; number <= parsed->getNumberOfSections(); ++number)
        readCoffSection(*parsed, checked(parsed->getSection(static_cast<std::int32_t>(number))), builder);
    builder.finish();
}

} // namespace ldscope
