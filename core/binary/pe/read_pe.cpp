#include "core/binary/pe/read_pe.h"

#include "core/binary/find_markers.h"
#include "core/binary/isolated.h"
#include "core/binary/pe/layout.h"

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/PE/Binary.hpp>
#include <LIEF/PE/Export.hpp>
#include <LIEF/PE/Parser.hpp>

#include <algorithm>
#include <deque>

namespace ldscope {
namespace {

// Binary's names are views, so those made up for ordinals need a home.
class OrdinalNames {
public:
    std::string_view of(std::uint16_t ordinal) { return m_names.emplace_back("#" + std::to_string(ordinal)); }

private:
    std::deque<std::string> m_names;
};

// A DLL may have several entries in the table, as MinGW's linker leaves them.
template <class Library>
void addImports(const Library& library, Dependency::Kind kind, OrdinalNames& ordinals, Binary& binary)
{
    auto& needed = binary.dependencies;
    const auto known = std::ranges::find_if(needed, [&](const Dependency& other) {
        return other.kind == kind && equalIgnoringCase(other.name, library.name());
    });
    const auto index = known - needed.begin();
    if (index > INT16_MAX)
        throw BadBinary{Defect::BeyondReader, "it imports from too many DLLs"};
    if (known == needed.end())
        needed.push_back({library.name(), kind});
    for (const auto& entry : library.entries())
        binary.imports.push_back({.name = entry.is_ordinal() ? ordinals.of(entry.ordinal()) : entry.name(),
                                  .library = static_cast<std::int16_t>(index),
                                  .lazy = kind == Dependency::Kind::Delayed});
}

// LIEF splits a forwarder at its first dot, and Windows at its last: "mkl_rt.2.dll.dgemm_".
Forward forwardOf(const LIEF::PE::ExportEntry& entry)
{
    const auto text = entry.forward_information().key();
    const auto dot = text.rfind('.');
    auto library = text.substr(0, dot);
    const auto name = lowercase(library);
    if (!name.ends_with(".dll") && !name.ends_with(".exe") && !name.ends_with(".pyd") && !name.ends_with(".drv"))
        library += ".dll";
    return {std::move(library), text.substr(dot + 1)};
}

void addExports(const LIEF::PE::Export& table, const pe::Layout& layout, OrdinalNames& ordinals, Binary& binary)
{
    binary.soname = table.name();
    for (const auto& entry : table.entries()) {
        Export symbol{.name = entry.name().empty() ? ordinals.of(entry.ordinal()) : entry.name(),
                      .ordinal = entry.ordinal()};
        if (entry.is_forwarded()) {
            binary.forwards.push_back(forwardOf(entry));
            symbol.forward = static_cast<std::uint32_t>(binary.forwards.size());
        } else {
            symbol.type = layout.isCode(entry.address()) ? SymbolType::Function : SymbolType::Data;
        }
        binary.exports.push_back(symbol);
    }
    std::ranges::stable_sort(binary.exports, {}, &Export::ordinal);
}

Binary withTables(const std::string& image, const pe::Layout& layout, std::uint32_t exportedNames, Binary binary)
{
    const auto parsed = LIEF::PE::Parser::parse(
        std::make_unique<LIEF::SpanStream>(reinterpret_cast<const std::uint8_t*>(image.data()), image.size()),
        {.parse_signature = false, .parse_rsrc = false, .parse_reloc = false});
    if (!parsed)
        throw BadBinary{Defect::BeyondReader, "its tables could not be read"};
    const LIEF::PE::Binary& file = *parsed;
    OrdinalNames ordinals;
    for (const auto& library : file.imports())
        addImports(library, Dependency::Kind::Required, ordinals, binary);
    for (const auto& library : file.delay_imports())
        addImports(library, Dependency::Kind::Delayed, ordinals, binary);
    if (const auto* table = file.get_export())
        addExports(*table, layout, ordinals, binary);

    // LIEF drops what it cannot read, and a dropped export would be reported as missing.
    const auto named = std::ranges::count_if(binary.exports, [](const Export& e) { return !e.name.starts_with('#'); });
    if (std::cmp_less(named, exportedNames))
        noteDefect(binary, {Defect::BeyondReader, "some names in its export table could not be read"});
    ownSymbolNames(binary);
    return binary;
}

} // namespace

void readPe(const FileParts& file, Binary& binary)
{
    const pe::Layout layout(file, binary);
    const auto image = layout.tablesOnly();
    const auto exportedNames = layout.exportedNames();
    binary.pe.fileVersion = layout.fileVersion();
    binary = readIsolated([&] { return withTables(image, layout, exportedNames, binary); }, binary,
                          ReaderLimits::forInput(image.size()));
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, layout.constantData());
}

} // namespace ldscope
