#include "core/binary/elf/dynamic_facts.h"
#include "core/binary/elf/read_elf.h"
#include "core/binary/isolated_reader.h"

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/ELF.hpp>
#include <LIEF/logging.hpp>
#include <llvm/BinaryFormat/ELF.h>

namespace ldscope::elf {

namespace ELF = llvm::ELF;

namespace {

void readDynamicEntries(const LIEF::ELF::Binary& file, Binary& binary)
{
    for (const auto& entry : file.dynamic_entries()) {
        if (const auto* library = entry.cast<LIEF::ELF::DynamicEntryLibrary>())
            applyText(binary, ELF::DT_NEEDED, library->name());
        else if (const auto* own = entry.cast<LIEF::ELF::DynamicSharedObject>())
            applyText(binary, ELF::DT_SONAME, own->name());
        else if (const auto* rpath = entry.cast<LIEF::ELF::DynamicEntryRpath>())
            applyText(binary, ELF::DT_RPATH, rpath->rpath());
        else if (const auto* runpath = entry.cast<LIEF::ELF::DynamicEntryRunPath>())
            applyText(binary, ELF::DT_RUNPATH, runpath->runpath());
        else
            applyNumber(binary, LIEF::ELF::DynamicEntry::to_value(entry.tag()), entry.value());
    }
}

void readVersions(const LIEF::ELF::Binary& file, Binary& binary)
{
    for (const auto& definition : file.symbols_version_definition())
        if (const auto names = definition.symbols_aux(); !names.empty())
            setVersion(binary, definition.ndx(), {names[0].name()});
    for (const auto& need : file.symbols_version_requirement())
        for (const auto& version : need.auxiliary_symbols())
            setVersion(binary, version.other(),
                       {version.name(), need.name(), (version.flags() & ELF::VER_FLG_WEAK) != 0});
}

void readSymbols(const LIEF::ELF::Binary& file, Binary& binary)
{
    const auto* types = RelocationTypes::of(binary.machine);
    std::vector<Uses> uses(file.dynamic_symbols().size(), types ? 0 : usedAsAddress);
    for (const auto& relocation : file.relocations())
        if (types && relocation.purpose() != LIEF::ELF::Relocation::PURPOSE::OBJECT && relocation.info() < uses.size())
            uses[relocation.info()] |= types->useOf(LIEF::ELF::Relocation::to_value(relocation.type()));
    std::size_t index = 0;
    for (const auto& symbol : file.dynamic_symbols())
        addSymbol(binary,
                  {.name = symbol.name(),
                   .value = symbol.value(),
                   .section = symbol.shndx(),
                   .version = symbol.has_version() ? symbol.symbol_version()->value() : std::uint16_t{0},
                   .info = symbol.information(),
                   .other = static_cast<std::uint8_t>(symbol.visibility()),
                   .uses = uses[index++]});
}

void parseElf(const ReaderInput& input, Binary& binary)
{
    LIEF::logging::disable();
    const auto parsed =
        LIEF::ELF::Parser::parse(std::make_unique<LIEF::SpanStream>(
                                     reinterpret_cast<const std::uint8_t*>(input.image.data()), input.image.size()),
                                 {.parse_symtab_symbols = false, .parse_notes = false, .parse_overlay = false});
    if (!parsed || parsed->dynamic_entries().empty())
        throw BadBinary{Defect::BeyondReader, "LIEF cannot read its dynamic tables"};
    readDynamicEntries(*parsed, binary);
    readVersions(*parsed, binary);
    readSymbols(*parsed, binary);
    binary.names = poolNames(binary.imports, binary.exports);
}

const IsolatedReader elfReader("elf", parseElf);

} // namespace

void readWithLief(const FileParts& file, Binary& binary)
{
    if (file.size() > std::uint64_t{1} << 30U)
        throw BadBinary{Defect::BeyondReader, "its dynamic tables are of an unusual kind, and it is over 1 GB"};
    elfReader.read({.image = file.read(0, file.size())}, binary, file.stop());
}

} // namespace ldscope::elf
