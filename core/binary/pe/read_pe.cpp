#include "core/binary/isolated_reader.h"
#include "core/binary/pe/headers.h"

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/PE/Binary.hpp>
#include <LIEF/PE/Export.hpp>
#include <LIEF/PE/Parser.hpp>

#include <algorithm>
#include <deque>

namespace ldscope::pe {
namespace {

// A symbol's name is a view, so the names made up for ordinals must be kept somewhere.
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

void addExports(const LIEF::PE::Export& table, const ReaderInput& input, OrdinalNames& ordinals, Binary& binary)
{
    binary.soname = table.name();
    for (const auto& entry : table.entries()) {
        Export symbol{.name = entry.name().empty() ? ordinals.of(entry.ordinal()) : entry.name(),
                      .ordinal = entry.ordinal()};
        if (entry.is_forwarded()) {
            binary.forwards.push_back(forwardOf(entry));
            symbol.forward = static_cast<std::uint32_t>(binary.forwards.size());
        } else {
            symbol.type = input.typeAt(entry.address());
        }
        binary.exports.push_back(symbol);
    }
    std::ranges::stable_sort(binary.exports, {}, &Export::ordinal);
}

void parsePe(const ReaderInput& input, Binary& binary)
{
    const auto parsed =
        LIEF::PE::Parser::parse(std::make_unique<LIEF::SpanStream>(
                                    reinterpret_cast<const std::uint8_t*>(input.image.data()), input.image.size()),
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
        addExports(*table, input, ordinals, binary);
    binary.names = poolNames(binary.imports, binary.exports);
}

const IsolatedReader peReader("pe", parsePe);

} // namespace

void readPe(const FileParts& file, Binary& binary)
{
    const Headers headers(file, binary);
    const ReaderInput input{.image = headers.tablesOnly(), .code = headers.code()};
    const auto exportedNames = headers.exportedNames();
    binary.pe.fileVersion = headers.fileVersion();
    peReader.read(input, binary, file.stop());
    // LIEF drops what it cannot read, and a dropped export would be reported as missing.
    const auto named = std::ranges::count_if(binary.exports, [](const Export& e) { return !e.name.starts_with('#'); });
    if (std::cmp_less(named, exportedNames))
        noteDefect(binary, {Defect::BeyondReader, "some names in its export table could not be read"});
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, headers.constantData());
}

} // namespace ldscope::pe
