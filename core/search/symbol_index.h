#pragma once

#include "core/analysis/analysis.h"
#include "core/search/name_texts.h"

#include <span>

namespace ldscope {

// What a symbol is to the files of a target, as bits.
struct SymbolTraits {
    static constexpr std::uint8_t defined = 1;
    static constexpr std::uint8_t imported = 2;
    static constexpr std::uint8_t unresolved = 4;
    static constexpr std::uint8_t duplicated = 8; // by two files that can load, or strongly by two archive members
};

// One file's definition or import of a symbol.
struct SymbolUse {
    static constexpr std::uint32_t noMember = UINT32_MAX;

    BinaryId binary = BinaryId::None;
    std::uint32_t index = 0;         // into the binary's exports or imports; 0 in an archive
    std::uint32_t member = noMember; // for SymbolIndex::memberName
    std::uint8_t traits = 0;
    bool weak = false;

    bool isDefinition() const { return (traits & SymbolTraits::defined) != 0; }
    bool inArchive() const { return member != noMember; }
};

// Every name that a target's binaries and archives define or import, once, in order. Immutable.
class SymbolIndex {
public:
    // Demangles every name, so it takes a while for a large target.
    static Result<std::shared_ptr<const SymbolIndex>> build(AnalysisPtr analysis, const Job& job = {});

    const Analysis& analysis() const { return *m_analysis; }
    std::span<const std::string_view> names() const { return m_names; } // by SymbolId
    std::string_view name(SymbolId id) const { return m_names[id]; }
    std::optional<SymbolId> find(std::string_view name) const;
    std::span<const SymbolUse> uses(SymbolId id) const; // in the order of the binaries
    std::uint8_t traits(SymbolId id) const { return m_traits[id]; }
    const std::string& memberName(std::uint32_t member) const { return m_members.at(member); }
    const NameTexts& texts() const { return m_texts; }
    const Strings& leftOut() const { return m_leftOut; } // archives that could not be read, each with its cause

private:
    struct Mention;
    void collectArchive(BinaryId id, std::vector<Mention>& mentions, const Job& job);
    void arrange(std::vector<Mention> mentions, const Job& job);

    AnalysisPtr m_analysis;
    std::vector<std::string_view> m_names;
    std::vector<std::uint32_t> m_firstUse;
    std::vector<SymbolUse> m_uses;
    std::vector<std::uint8_t> m_traits;
    Strings m_members;
    std::vector<std::shared_ptr<const std::string>> m_memberSymbols; // what their names point into
    Strings m_leftOut;
    NameTexts m_texts;
};
using SymbolIndexPtr = std::shared_ptr<const SymbolIndex>;

} // namespace ldscope
