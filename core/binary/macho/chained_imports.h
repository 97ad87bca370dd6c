#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ldscope::macho {

// One use of another image's symbol, in either of the formats that dyld binds from.
struct Bind {
    // Ordinals count a file's libraries from 1. These are the special ones.
    static constexpr int self = 0;
    static constexpr int mainExecutable = -1;
    static constexpr int flatLookup = -2;
    static constexpr int weakLookup = -3;

    std::string_view name;
    int ordinal = flatLookup;
    bool weak = false;
    bool lazy = false;
};

// The list of imports in the payload of LC_DYLD_CHAINED_FIXUPS. dyld resolves the whole list before it follows
// any chain. LIEF shows only what the chains reach, for which it would need the data segments.
std::vector<Bind> readChainedImports(std::string_view payload);

} // namespace ldscope::macho
