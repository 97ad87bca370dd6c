#pragma once

#include "core/binary/byte_view.h"

// What the entries of ELF's dynamic tables mean to a loader, whichever reader found them.
namespace ldscope::elf {

enum class Tag : std::uint32_t {
    Needed = 1,
    PltRelocationsSize = 2,
    Hash = 4,
    StringTable = 5,
    SymbolTable = 6,
    Rela = 7,
    RelaSize = 8,
    StringTableSize = 10,
    Soname = 14,
    Rpath = 15,
    Rel = 17,
    RelSize = 18,
    PltRelocationKind = 20,
    PltRelocations = 23,
    BindNow = 24,
    Runpath = 29,
    Flags = 30,
    AndroidRel = 0x6000000f,
    AndroidRela = 0x60000011,
    GnuHash = 0x6ffffef5,
    VersionTable = 0x6ffffff0,
    RelaCount = 0x6ffffff9,
    RelCount = 0x6ffffffa,
    Flags1 = 0x6ffffffb,
    VersionDefinitions = 0x6ffffffc,
    VersionNeeds = 0x6ffffffe,
};

bool holdsText(Tag tag);
void applyText(Binary& binary, Tag tag, std::string_view text);
void applyNumber(Binary& binary, Tag tag, std::uint64_t value);
void setVersion(Binary& binary, std::uint16_t index, Version version);

// How relocations refer to a symbol: a set of these bits.
using Uses = std::uint8_t;
inline constexpr Uses usedAsAddress = 1;
inline constexpr Uses usedByCall = 2;
inline constexpr Uses usedByCopy = 4;
inline constexpr Uses usedAsStaticTls = 8;

// The relocation types of one CPU that matter here.
struct RelocationTypes {
    Machine machine;
    std::uint32_t copy;
    std::uint32_t jumpSlot;
    std::array<std::uint32_t, 2> threadPointerOffset;

    static const RelocationTypes* of(Machine machine); // null where relocations do not show every use
    Uses useOf(std::uint32_t type) const;
};

struct Symbol {
    std::string_view name;
    std::uint64_t value = 0;
    std::uint16_t section = 0;
    std::uint16_t version = 0; // with its hidden bit
    std::uint8_t info = 0;
    std::uint8_t other = 0;
    Uses uses = 0;
};

// Adds it to the imports, the exports, both or neither. Call it for every entry, the null one too, and after
// the versions are set.
void addSymbol(Binary& binary, const Symbol& symbol);

} // namespace ldscope::elf
