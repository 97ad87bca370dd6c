#include "core/binary/macho/load_commands.h"

#include <llvm/BinaryFormat/MachO.h>

namespace ldscope::macho {

namespace MachO = llvm::MachO;

namespace {

// The highest values of an ordinal's field stand for the negative, special ordinals.
int signedOrdinal(std::uint64_t entry, int mask)
{
    const auto ordinal = static_cast<int>(entry & static_cast<unsigned>(mask));
    return ordinal > mask - 15 ? ordinal - mask - 1 : ordinal;
}

} // namespace

std::vector<Bind> readChainedImports(std::string_view payload)
{
    using Header = MachO::dyld_chained_fixups_header;
    const ByteView fields(payload);
    const std::uint64_t namesAt = fields.u32(offsetof(Header, symbols_offset));
    const auto format = fields.u32(offsetof(Header, imports_format));
    if (fields.u32(offsetof(Header, fixups_version)) != 0 || format < MachO::DYLD_CHAINED_IMPORT
        || format > MachO::DYLD_CHAINED_IMPORT_ADDEND64 || fields.u32(offsetof(Header, symbols_format)) != 0)
        throw BadBinary{Defect::Malformed, "its chained fixups are of an unknown version or format"};
    const std::uint64_t entrySize = 2U << format; // with no addend, one of 32 bits, or one of 64
    const auto table = fields.slice(fields.u32(offsetof(Header, imports_offset)),
                                    fields.u32(offsetof(Header, imports_count)) * entrySize);

    // From its lowest bit, an entry holds lib_ordinal, weak_import and name_offset.
    std::vector<Bind> binds;
    for (std::uint64_t at = 0; at < table.size(); at += entrySize) {
        const bool wide = format == MachO::DYLD_CHAINED_IMPORT_ADDEND64;
        const auto entry = ByteView(table).word(at, wide);
        binds.push_back({.name = fields.text(namesAt + (entry >> (wide ? 32U : 9U))),
                         .ordinal = signedOrdinal(entry, wide ? 0xffff : 0xff),
                         .weak = ((entry >> (wide ? 16U : 8U)) & 1U) != 0});
    }
    return binds;
}

} // namespace ldscope::macho
