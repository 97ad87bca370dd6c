#pragma once

#include "core/link/inputs.h"

#include <ranges>

namespace ldscope::linking {

using SymbolId = std::uint32_t;
using UnitId = std::uint32_t;
using UnitIds = std::ranges::iota_view<UnitId, UnitId>;

struct Use {
    SymbolId symbol;
    ObjectSymbol::Binding binding;
    bool isFunction;
};

// What a linker takes or leaves as one piece: an object, an archive's member or a shared library.
struct Unit {
    const Input* input;
    const ArchiveMember* member;
    std::vector<Use> definitions;
    std::vector<Use> references;

    bool isMember() const { return input->kind == Input::Kind::Archive; }
    bool isShared() const { return input->kind == Input::Kind::Shared; }
    bool mayRegister() const { return isMember() && !input->implicit && member->object.hasInitializer(); }
    std::string label() const; // "libfoo.a(bar.o)", without folders
    std::string path() const;  // the same with them
};

// The inputs with their symbols numbered, so that a link can be replayed many times without comparing names.
// It points into the LinkInputs that it was made from.
class SymbolGraph {
public:
    SymbolGraph(const LinkInputs& link, const Job& job);

    const std::vector<Unit>& units() const { return m_units; }
    UnitIds ids() const { return UnitIds(0, m_starts.back()); }
    UnitIds unitsOf(std::uint32_t input) const { return UnitIds(m_starts[input], m_starts[input + 1]); }
    std::size_t symbolCount() const { return m_symbols.size(); }
    SymbolId find(std::string_view name) const; // or none
    std::string_view name(SymbolId symbol) const { return m_symbols[symbol].name; }
    UnitId firstDefiner(SymbolId symbol) const { return m_symbols[symbol].definer; } // or none
    bool hasOneDefiner(SymbolId symbol) const { return m_symbols[symbol].definers == 1; }
    const std::vector<SymbolId>& predefined() const { return m_predefined; }

private:
    struct Symbol {
        std::string_view name;
        UnitId definer = none;
        std::uint32_t definers = 0;
    };
    SymbolId intern(std::string_view name);
    void applyWraps(const Strings& wrapped, Linker linker);

    std::vector<Unit> m_units;
    std::vector<UnitId> m_starts;
    std::vector<Symbol> m_symbols;
    std::unordered_map<std::string_view, SymbolId> m_ids;
    std::vector<SymbolId> m_predefined;
    Strings m_wrapperNames;
};

} // namespace ldscope::linking
