#include "core/link/symbol_graph.h"

#include "core/base/paths.h"

#include <fmt/format.h>

namespace ldscope::linking {

std::string Unit::label() const
{
    const auto file = fileName(input->path);
    return isMember() ? fmt::format("{}({})", file, fileName(member->name)) : std::string(file);
}

std::string Unit::path() const
{
    return isMember() ? fmt::format("{}({})", input->path, member->name) : input->path;
}

SymbolGraph::SymbolGraph(const LinkInputs& link, const Job& job)
{
    for (const auto& input : link.inputs) {
        m_starts.push_back(static_cast<UnitId>(m_units.size()));
        for (const auto& member : input.contents.members) {
            const auto id = static_cast<UnitId>(m_units.size());
            auto& unit = m_units.emplace_back(&input, &member);
            if (job.stopped())
                continue;
            for (const auto& symbol : member.object.symbols) {
                // In ELF, name@@VERSION is the definition that a plain name gets.
                const auto length = member.object.format == Format::Elf ? symbol.name.find("@@") : std::string::npos;
                const Use use{intern(symbol.name.substr(0, length)), symbol.binding,
                              symbol.type == SymbolType::Function};
                (symbol.isDefined() ? unit.definitions : unit.references).push_back(use);
                if (symbol.isDefined() && m_symbols[use.symbol].definers++ == 0)
                    m_symbols[use.symbol].definer = id;
            }
        }
    }
    m_starts.push_back(static_cast<UnitId>(m_units.size()));
    for (const auto& name : link.defined)
        m_predefined.push_back(intern(name));
    applyWraps(link.wrapped, link.plan.linker);
}

SymbolId SymbolGraph::find(std::string_view name) const
{
    const auto found = m_ids.find(name);
    return found == m_ids.end() ? none : found->second;
}

SymbolId SymbolGraph::intern(std::string_view name)
{
    const auto [entry, isNew] = m_ids.try_emplace(name, static_cast<SymbolId>(m_symbols.size()));
    if (isNew)
        m_symbols.push_back({name});
    return entry->second;
}

// --wrap=f turns references to f into __wrap_f, and those to __real_f into f. lld does that only after it has
// searched the archives, so there a reference to f still takes f's member, though f need not exist.
void SymbolGraph::applyWraps(const Strings& wrapped, Linker linker)
{
    if (wrapped.empty())
        return;
    std::unordered_map<SymbolId, SymbolId> renamed;
    m_wrapperNames.reserve(wrapped.size());
    for (const auto& function : wrapped) {
        const auto plain = intern(function);
        renamed[plain] = intern(m_wrapperNames.emplace_back("__wrap_" + function));
        renamed[find("__real_" + function)] = plain;
        if (linker == Linker::Lld)
            m_predefined.push_back(plain);
    }
    for (auto& unit : m_units) {
        for (std::size_t i = 0, count = unit.references.size(); i < count; ++i) {
            const auto use = unit.references[i];
            const auto found = renamed.find(use.symbol);
            if (found == renamed.end())
                continue;
            unit.references[i].symbol = found->second;
            if (linker == Linker::Lld && !name(use.symbol).starts_with("__real_"))
                unit.references.push_back(use);
        }
    }
}

} // namespace ldscope::linking
