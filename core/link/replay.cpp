#include "core/link/replay.h"

#include <algorithm>

// A linker takes a member out of an archive only to define a symbol that is undefined at that moment; a weak
// reference takes nothing. GNU ld searches each archive where it stands, until it yields no more, and never
// returns to it except inside a group. lld, Apple's ld and link.exe keep what every archive offers as lazy
// symbols, so a later reference still takes a member, from the first archive that offered the symbol.
namespace ldscope::linking {
namespace {

using Binding = ObjectSymbol::Binding;

class Replay {
public:
    Replay(const SymbolGraph& graph, const Plan& plan, const Job& job)
        : m_graph(graph)
        , m_plan(plan)
        , m_job(job)
        , m_symbols(graph.symbolCount())
    {
        m_outcome.pulls.resize(graph.units().size());
    }

    LinkOutcome run()
    {
        if (m_plan.linker != Linker::Lld) // which makes its own definitions after searching the archives
            predefine();
        for (std::uint32_t i = 0; i < m_plan.roots.size(); ++i)
            if (const auto symbol = m_graph.find(m_plan.roots[i].symbol); symbol != none)
                m_symbols[symbol].wanted = {Pull::Kind::Root, symbol, i};
        auto steps = m_plan.steps;
        if (m_plan.linker == Linker::Apple || m_plan.linker == Linker::Msvc) // these read all objects first
            std::ranges::stable_partition(steps, [&](const LinkStep& step) { return !isSearched(step); });
        walk(steps);
        predefine();

        for (SymbolId id = 0; id < m_symbols.size(); ++id) {
            const auto& symbol = m_symbols[id];
            m_outcome.definers.push_back(symbol.definer);
            if (symbol.isUndefined() && symbol.neededBy != none)
                m_outcome.unresolved.push_back({id, symbol.neededBy});
        }
        return std::move(m_outcome);
    }

private:
    enum class Strength : std::uint8_t { None, Shared, Weak, Common, Strong };

    struct Symbol {
        Strength strength = Strength::None;
        UnitId definer = none;
        UnitId offeredBy = none;
        UnitId neededBy = none; // the first object or member; a shared library's needs may be met at run time
        Pull wanted;

        bool isUndefined() const { return strength == Strength::None && wanted.kind != Pull::Kind::Dropped; }
    };

    const Unit& unit(UnitId id) const { return m_graph.units()[id]; }

    void predefine()
    {
        for (const auto symbol : m_graph.predefined())
            m_symbols[symbol].strength = std::max(m_symbols[symbol].strength, Strength::Weak);
    }

    bool isSearched(const LinkStep& step) const
    {
        if (step.kind != LinkStep::Kind::Load)
            return false;
        const auto units = m_graph.unitsOf(step.input);
        return units.empty() || unit(units[0]).isShared() || (unit(units[0]).isMember() && !step.whole);
    }

    void walk(const std::vector<LinkStep>& steps)
    {
        struct Group {
            std::size_t start;
            std::size_t loadedBefore;
        };
        std::vector<Group> groups;
        // A group is searched again and again, until a whole pass has loaded nothing.
        const auto needsAnotherPass = [&](Group& group) {
            return std::exchange(group.loadedBefore, m_loaded) != m_loaded;
        };
        std::size_t furthest = 0; // the steps before this one have had their first pass
        for (std::size_t i = 0; i < steps.size() && !m_job.stopped(); ++i) {
            const auto& step = steps[i];
            if (step.kind == LinkStep::Kind::GroupStart) {
                groups.push_back({i, m_loaded});
            } else if (step.kind == LinkStep::Kind::LoadMember) {
                load(step.unit, {Pull::Kind::Named});
            } else if (step.kind == LinkStep::Kind::Load) {
                if (i >= furthest)
                    clashWithItself(step);
                furthest = std::max(furthest, i + 1);
                visit(step);
            } else if (!groups.empty()) { // its end
                if (needsAnotherPass(groups.back()))
                    i = groups.back().start;
                else
                    groups.pop_back();
            }
            // GNU ld ends a group that is still open at the end of the command.
            if (i + 1 == steps.size() && !groups.empty() && needsAnotherPass(groups[0])) {
                groups.erase(groups.begin() + 1, groups.end());
                i = groups[0].start;
            }
        }
    }

    // The ELF linkers load a file again each time that it is named, or its archive is taken whole.
    void clashWithItself(const LinkStep& step)
    {
        if (isSearched(step) || m_plan.linker == Linker::Apple || m_plan.linker == Linker::Msvc)
            return;
        for (const auto id : m_graph.unitsOf(step.input))
            for (const auto& use : unit(id).definitions)
                if (m_outcome.isLinked(id) && use.binding == Binding::Strong)
                    m_outcome.clashes.push_back({use.symbol, id, id});
    }

    void visit(const LinkStep& step)
    {
        const auto units = m_graph.unitsOf(step.input);
        if (units.empty())
            return;
        const bool isLazy = m_plan.linker != Linker::Gnu;
        if (const auto first = units[0]; !unit(first).isMember()) {
            // GNU ld forgets an --as-needed library that nothing needs yet.
            const bool skipped = unit(first).isShared() && step.asNeeded && !isLazy
                && std::ranges::none_of(unit(first).definitions, [&](const Use& use) { return takes(use, false); });
            if (!skipped)
                load(first, {Pull::Kind::Named});
            return;
        }
        for (auto before = SIZE_MAX; std::exchange(before, m_loaded) != m_loaded && !m_job.stopped();) {
            for (const auto member : units) {
                if (step.whole)
                    load(member, {Pull::Kind::Whole});
                else if (!m_outcome.isLinked(member))
                    consider(member, isLazy);
            }
            if (isLazy)
                break;
        }
    }

    // GNU ld also takes a member that gives a common variable its initial value.
    bool takes(const Use& definition, bool forCommon) const
    {
        const auto& symbol = m_symbols[definition.symbol];
        return symbol.isUndefined()
            || (forCommon && symbol.strength == Strength::Common && definition.binding == Binding::Strong
                && !definition.isFunction);
    }

    void consider(UnitId member, bool isLazy)
    {
        for (const auto& use : unit(member).definitions) {
            auto& symbol = m_symbols[use.symbol];
            if (takes(use, !isLazy))
                return load(member,
                            symbol.isUndefined() ? symbol.wanted
                                                 : Pull{Pull::Kind::Reference, use.symbol, symbol.definer});
            if (isLazy && symbol.offeredBy == none)
                symbol.offeredBy = member;
        }
    }

    // Depth first, as lld does, but without recursion: chains of members can be thousands long.
    void load(UnitId first, Pull why)
    {
        if (m_outcome.isLinked(first))
            return;
        std::vector<std::pair<UnitId, std::size_t>> stack{{first, 0}};
        define(first, why);
        while (!stack.empty()) {
            const auto [current, next] = stack.back();
            if (next == unit(current).references.size()) {
                stack.pop_back();
                continue;
            }
            ++stack.back().second;
            const auto& use = unit(current).references[next];
            if (use.binding == Binding::WeakUndefined)
                continue;
            auto& symbol = m_symbols[use.symbol];
            if (symbol.wanted.kind == Pull::Kind::Dropped)
                symbol.wanted = {Pull::Kind::Reference, use.symbol, current};
            if (symbol.neededBy == none && !unit(current).isShared())
                symbol.neededBy = current;
            if (symbol.isUndefined() && symbol.offeredBy != none && !m_outcome.isLinked(symbol.offeredBy)) {
                stack.emplace_back(symbol.offeredBy, 0);
                define(symbol.offeredBy, symbol.wanted);
            }
        }
    }

    void define(UnitId id, Pull why)
    {
        m_outcome.pulls[id] = why;
        ++m_loaded;
        for (const auto& use : unit(id).definitions) {
            auto strength = use.binding == Binding::Strong ? Strength::Strong : Strength::Weak;
            if (unit(id).isShared())
                strength = Strength::Shared;
            else if (use.binding == Binding::Common)
                strength = Strength::Common;
            auto& symbol = m_symbols[use.symbol];
            if (strength == Strength::Strong && symbol.strength == Strength::Strong && symbol.definer != id)
                m_outcome.clashes.push_back({use.symbol, symbol.definer, id});
            if (strength > symbol.strength) {
                symbol.strength = strength;
                symbol.definer = id;
            }
        }
    }

    const SymbolGraph& m_graph;
    const Plan& m_plan;
    const Job& m_job;
    std::vector<Symbol> m_symbols;
    LinkOutcome m_outcome;
    std::size_t m_loaded = 0;
};

// For each dropped member, the dropped members that it would pull in directly.
std::vector<std::vector<UnitId>> droppedDependencies(const SymbolGraph& graph, const LinkOutcome& outcome)
{
    std::vector<std::vector<UnitId>> all(graph.units().size());
    for (const auto id : graph.ids()) {
        if (outcome.isLinked(id))
            continue;
        for (const auto& use : graph.units()[id].references) {
            const auto definer = graph.firstDefiner(use.symbol);
            if (use.binding == Binding::Undefined && outcome.definers[use.symbol] == none && definer != none
                && graph.units()[definer].isMember())
                all[id].push_back(definer);
        }
        std::ranges::sort(all[id]);
        all[id].erase(std::ranges::unique(all[id]).begin(), all[id].end());
    }
    return all;
}

} // namespace

LinkOutcome replay(const SymbolGraph& graph, const Plan& plan, const Job& job)
{
    return Replay(graph, plan, job).run();
}

std::vector<DroppedInitializer> costsOfKeeping(const SymbolGraph& graph, const LinkOutcome& outcome,
                                               const std::vector<UnitId>& units, const Job& job)
{
    const auto dependencies = droppedDependencies(graph, outcome);
    std::vector<DroppedInitializer> costs(units.size());
    const auto measure = [&](std::size_t index) {
        std::uint64_t bytes = 0;
        std::vector<std::uint8_t> seen(dependencies.size());
        std::vector<UnitId> reached{units[index]};
        seen[units[index]] = 1;
        for (std::size_t next = 0; next < reached.size(); ++next) {
            bytes += graph.units()[reached[next]].member->object.codeSize;
            for (const auto dependency : dependencies[reached[next]])
                if (std::exchange(seen[dependency], 1) == 0)
                    reached.push_back(dependency);
        }
        costs[index] = {units[index], bytes, reached.size()};
    };
    parallelFor(units.size(), measure, job.stop);
    std::ranges::stable_sort(costs, {}, &DroppedInitializer::bytes);
    return costs;
}

} // namespace ldscope::linking
