#include "core/binary/macho/chained_imports.h"

#include "core/binary/byte_view.h"

namespace ldscope::macho {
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
    const ByteView fields(payload);
    const std::uint64_t namesAt = fields.u32(12);
    const auto format = fields.u32(20);
    if (fields.u32(0) != 0 || format < 1 || format > 3 || fields.u32(24) != 0)
        throw BadBinary{Defect::Malformed, "its chained fixups are of an unknown version or format"};
    const std::uint64_t entrySize = 2U << format; // with no addend, one of 32 bits, or one of 64
    const auto table = fields.slice(fields.u32(8), fields.u32(16) * entrySize);

    std::vector<Bind> binds;
    for (std::uint64_t at = 0; at < table.size(); at += entrySize) {
        const bool wide = format == 3;
        const auto entry = ByteView(table).word(at, wide);
        binds.push_back({.name = fields.text(namesAt + (entry >> (wide ? 32U : 9U))),
                         .ordinal = signedOrdinal(entry, wide ? 0xffff : 0xff),
                         .weak = ((entry >> (wide ? 16U : 8U)) & 1U) != 0});
    }
    return binds;
}

} // namespace ldscope::macho
