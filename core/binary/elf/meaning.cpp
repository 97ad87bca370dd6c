#include "core/binary/elf/meaning.h"

#include <algorithm>

namespace ldscope::elf {
namespace {

constexpr std::uint16_t hiddenVersion = 0x8000;

Strings splitPath(std::string_view list)
{
    const auto parts = split(list, ':');
    return {parts.begin(), parts.end()};
}

// Nothing for sections and file names, which a loader never binds to.
std::optional<SymbolType> typeOf(std::uint8_t info)
{
    switch (info & 15U) {
    case 0:
        return SymbolType::Unknown;
    case 1:
    case 5:
        return SymbolType::Data;
    case 2:
        return SymbolType::Function;
    case 6:
        return SymbolType::ThreadLocal;
    case 10:
        return SymbolType::IndirectFunction;
    default:
        return {};
    }
}

} // namespace

bool holdsText(Tag tag)
{
    return tag == Tag::Needed || tag == Tag::Soname || tag == Tag::Rpath || tag == Tag::Runpath;
}

void applyText(Binary& binary, Tag tag, std::string_view text)
{
    if (tag == Tag::Needed)
        binary.dependencies.push_back({std::string(text)});
    else if (tag == Tag::Soname)
        binary.soname = text;
    else if (tag == Tag::Rpath)
        binary.rpath = text.empty() ? Strings() : splitPath(text);
    else if (tag == Tag::Runpath)
        binary.runpath = text.empty() ? Strings() : splitPath(text);
}

void applyNumber(Binary& binary, Tag tag, std::uint64_t value)
{
    constexpr std::uint64_t bindNow = 0x8; // in DT_FLAGS; the others are in DT_FLAGS_1
    constexpr std::uint64_t now = 0x1;
    constexpr std::uint64_t noOpen = 0x40;
    constexpr std::uint64_t noDefaultLibs = 0x800;
    constexpr std::uint64_t pie = 0x8000000;
    auto& facts = binary.elf;
    if (tag == Tag::VersionTable) {
        facts.hasVersionTable = true;
    } else if (tag == Tag::BindNow || (tag == Tag::Flags && (value & bindNow) != 0)) {
        facts.bindNow = true;
    } else if (tag == Tag::Flags1) {
        facts.bindNow = facts.bindNow || (value & now) != 0;
        facts.noOpen = (value & noOpen) != 0;
        facts.noDefaultLibs = (value & noDefaultLibs) != 0;
        if ((value & pie) != 0 && binary.kind == BinaryKind::SharedLibrary)
            binary.kind = BinaryKind::PieExecutable;
    }
}

void setVersion(Binary& binary, std::uint16_t index, Version version)
{
    const std::size_t slot = index & (hiddenVersion - 1U);
    if (slot < 2)
        return;
    binary.versions.resize(std::max(binary.versions.size(), slot + 1));
    binary.versions[slot] = std::move(version);
}

const RelocationTypes* RelocationTypes::of(Machine machine)
{
    // MIPS is absent: it binds most symbols through its global offset table, with no relocation.
    static constexpr std::array<RelocationTypes, 10> known{{
        {Machine::X86_64, 5, 7, {18, 23}},
        {Machine::X86, 5, 7, {14, 37}},
        {Machine::Arm64, 1024, 1026, {1030, 1030}},
        {Machine::Arm, 20, 22, {19, 19}},
        {Machine::PowerPc, 19, 21, {73, 73}},
        {Machine::PowerPc64, 19, 21, {73, 73}},
        {Machine::S390, 9, 11, {56, 56}},
        {Machine::RiscV, 4, 5, {10, 11}},
        {Machine::LoongArch, 4, 5, {10, 11}},
        {Machine::Sparc, 19, 21, {78, 79}},
    }};
    for (const auto& types : known)
        if (types.machine == machine)
            return &types;
    return nullptr;
}

Uses RelocationTypes::useOf(std::uint32_t type) const
{
    if (type == jumpSlot)
        return usedByCall;
    if (type == copy)
        return usedByCopy;
    if (type == threadPointerOffset[0] || type == threadPointerOffset[1])
        return usedAsStaticTls;
    return type == 0 ? 0 : usedAsAddress;
}

void addSymbol(Binary& binary, const Symbol& symbol)
{
    constexpr std::uint16_t absoluteSection = 0xfff1;
    const unsigned binding = symbol.info >> 4U;
    const unsigned visibility = symbol.other & 3U;
    const bool isLocal = binding == 0 || visibility == 1 || visibility == 2;
    const bool isDefined = symbol.section != 0;
    const bool staticTls = (symbol.uses & usedAsStaticTls) != 0;
    if (staticTls && (isDefined || isLocal))
        binary.elf.ownStaticTls = true;
    if (isLocal || symbol.name.empty())
        return;

    const auto type = typeOf(symbol.info);
    auto version = static_cast<std::uint16_t>(symbol.version & (hiddenVersion - 1U));
    if (version >= binary.versions.size())
        version = 0;
    // A loader looks up only what a relocation names: any other undefined symbol cannot fail. A program's copy
    // of a library's variable is defined here, and still needs the original for its first value.
    if (isDefined ? (symbol.uses & usedByCopy) != 0 : symbol.uses != 0)
        binary.imports.push_back({.name = symbol.name,
                                  .version = version,
                                  .type = type.value_or(SymbolType::Unknown),
                                  .weak = binding == 2,
                                  .lazy = symbol.uses == usedByCall,
                                  .staticTls = staticTls});
    if (!isDefined || !type)
        return;
    // Linkers add an absolute symbol for each version that a file defines.
    if (symbol.section == absoluteSection ? symbol.name == binary.versionName(version)
                                          : symbol.value == 0 && type != SymbolType::ThreadLocal)
        return;
    binary.exports.push_back({.name = symbol.name,
                              .version = version,
                              .type = *type,
                              .weak = binding != 1,
                              .hidden = (symbol.version & hiddenVersion) != 0});
}

} // namespace ldscope::elf
