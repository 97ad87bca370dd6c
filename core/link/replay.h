#pragma once

#include "core/link/symbol_graph.h"

namespace ldscope::linking {

// Why a unit is in the program.
struct Pull {
    enum class Kind : std::uint8_t { Dropped, Named, Whole, Root, Reference };
    Kind kind = Kind::Dropped;
    SymbolId symbol = none;  // that it was taken for
    std::uint32_t by = none; // the unit that refers to it, or an index into Plan::roots
};

// Two strong definitions of one symbol: the linker's "multiple definition".
struct Clash {
    SymbolId symbol;
    UnitId first;
    UnitId second;
};

struct Unresolved {
    SymbolId symbol;
    UnitId neededBy;
};

// What one replay of a link came to.
struct LinkOutcome {
    std::vector<Pull> pulls;      // by unit
    std::vector<UnitId> definers; // by symbol; none where nothing linked defines it
    std::vector<Unresolved> unresolved;
    std::vector<Clash> clashes;

    bool isLinked(UnitId unit) const { return pulls[unit].kind != Pull::Kind::Dropped; }
};

// Which members the linker takes out of the archives, and why.
LinkOutcome replay(const SymbolGraph& graph, const Plan& plan, const Job& job);

struct DroppedInitializer {
    UnitId unit;
    std::uint64_t bytes;
    std::size_t members; // itself among them
};

// What keeping each of the dropped `units` would add, with all the dropped members that it needs in turn.
// The cheapest comes first.
std::vector<DroppedInitializer> costsOfKeeping(const SymbolGraph& graph, const LinkOutcome& outcome,
                                               const std::vector<UnitId>& units, const Job& job);

} // namespace ldscope::linking
