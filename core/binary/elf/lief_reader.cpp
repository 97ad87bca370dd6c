#include "core/binary/elf/lief_reader.h"

#include "core/binary/elf/meaning.h"
#include "core/binary/isolated.h"

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntryLibrary.hpp>
#include <LIEF/ELF/DynamicEntryRpath.hpp>
#include <LIEF/ELF/DynamicEntryRunPath.hpp>
#include <LIEF/ELF/DynamicSharedObject.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/Relocation.hpp>
#include <LIEF/ELF/Symbol.hpp>
#include <LIEF/ELF/SymbolVersion.hpp>
#include <LIEF/ELF/SymbolVersionAuxRequirement.hpp>
#include <LIEF/ELF/SymbolVersionDefinition.hpp>
#include <LIEF/ELF/SymbolVersionRequirement.hpp>
#include <LIEF/logging.hpp>

namespace ldscope::elf {
namespace {

namespace lief = LIEF::ELF;

constexpr std::uint64_t fileLimit = std::uint64_t{1} << 30U;

void readEntries(const lief::Binary& file, Binary& binary)
{
    for (const auto& entry : file.dynamic_entries()) {
        if (const auto* library = entry.cast<lief::DynamicEntryLibrary>())
            applyText(binary, Tag::Needed, library->name());
        else if (const auto* own = entry.cast<lief::DynamicSharedObject>())
            applyText(binary, Tag::Soname, own->name());
        else if (const auto* rpath = entry.cast<lief::DynamicEntryRpath>())
            applyText(binary, Tag::Rpath, rpath->rpath());
        else if (const auto* runpath = entry.cast<lief::DynamicEntryRunPath>())
            applyText(binary, Tag::Runpath, runpath->runpath());
        else
            applyNumber(binary, static_cast<Tag>(lief::DynamicEntry::to_value(entry.tag())), entry.value());
    }
}

void readVersions(const lief::Binary& file, Binary& binary)
{
    constexpr std::uint16_t weak = 2;
    for (const auto& definition : file.symbols_version_definition())
        if (const auto names = definition.symbols_aux(); !names.empty())
            setVersion(binary, definition.ndx(), {names[0].name()});
    for (const auto& need : file.symbols_version_requirement())
        for (const auto& version : need.auxiliary_symbols())
            setVersion(binary, version.other(), {version.name(), need.name(), (version.flags() & weak) != 0});
}

void readSymbols(const lief::Binary& file, Binary& binary)
{
    const auto* types = RelocationTypes::of(binary.machine);
    std::vector<Uses> uses(file.dynamic_symbols().size(), types ? 0 : usedAsAddress);
    for (const auto& relocation : file.relocations())
        if (types && relocation.purpose() != lief::Relocation::PURPOSE::OBJECT && relocation.info() < uses.size())
            uses[relocation.info()] |= types->useOf(lief::Relocation::to_value(relocation.type()));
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

} // namespace

Binary readWithLief(const FileParts& file, const Binary& known)
{
    if (file.size() > fileLimit)
        throw BadBinary{Defect::BeyondReader, "its dynamic tables are of an unusual kind, and it is over 1 GB"};
    const auto bytes = file.read(0, file.size());
    const auto read = [&] {
        LIEF::logging::disable();
        const auto parsed = lief::Parser::parse(
            std::make_unique<LIEF::SpanStream>(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()),
            {.parse_symtab_symbols = false, .parse_notes = false, .parse_overlay = false});
        if (!parsed || parsed->dynamic_entries().empty())
            throw BadBinary{Defect::BeyondReader, "LIEF cannot read its dynamic tables"};
        auto binary = known;
        readEntries(*parsed, binary);
        readVersions(*parsed, binary);
        readSymbols(*parsed, binary);
        ownSymbolNames(binary);
        return binary;
    };
    return readIsolated(read, known, ReaderLimits::forInput(bytes.size()));
}

} // namespace ldscope::elf
