#include "core/link/advice.h"

#include "core/base/paths.h"
#include "core/link/link_findings.h"
#include "core/link/needed_names.h"
#include "core/link/words.h"
#include "core/names/demangle.h"

#include <algorithm>
#include <map>

namespace ldscope::linking {
namespace {

// Weak evidence that fits more members than this tells nothing about any of them.
constexpr std::ptrdiff_t mostGuesses = 4;

// A schema and its kernel are often in different members, so each of the two gets its own best evidence.
std::vector<Registrar> choose(const Link& link, const std::vector<Trace>& traces, const LinkOutcome& outcome)
{
    std::vector<Registrar> candidates;
    std::map<UnitId, std::size_t> places;
    const bool implemented =
        std::ranges::any_of(traces, [](const Trace& trace) { return trace.isStrong() && !trace.isSchema; });
    for (const auto& trace : traces) {
        const auto best = std::ranges::find(traces, trace.isSchema, &Trace::isSchema)->kind;
        const auto isRival = [&](const Trace& other) { return other.kind == best && other.isSchema == trace.isSchema; };
        const bool isBestGuess = trace.kind == best && best != Trace::Kind::Mention && !implemented
            && std::ranges::count_if(traces, isRival) <= mostGuesses;
        const auto [place, isNew] = places.try_emplace(trace.unit, candidates.size());
        if (isNew)
            candidates.push_back({trace, false, outcome.isLinked(trace.unit) || link.isCopiedAsObject(trace.unit)});
        auto& candidate = candidates[place->second];
        candidate.chosen |= (trace.isStrong() || isBestGuess) && !candidate.linked;
    }
    return candidates;
}

// A member that subscribes to all registrations names none of them, and is needed whatever the name.
std::vector<Registrar> findListeners(const Link& link, const LinkOutcome& outcome)
{
    std::vector<Registrar> listeners;
    for (UnitId id = 0; id < link.graph.units().size(); ++id) {
        if (!link.unit(id).mayRegister() || outcome.isLinked(id) || link.isCopiedAsObject(id))
            continue;
        for (const auto& use : link.unit(id).references) {
            if (const auto name = link.graph.name(use.symbol); addsListener(name)) {
                const auto readable = readableName(name);
                listeners.push_back(
                    {{id, Trace::Kind::Symbol, false, "calls " + readable.substr(0, readable.find('('))}, true});
                break;
            }
        }
    }
    return listeners;
}

struct Selection {
    std::vector<NeededName> needs;
    std::vector<Registrar> listeners;
    std::vector<UnitId> units;
};

Selection select(const Link& link, const LinkOptions& options, const std::vector<std::vector<Trace>>& traces,
                 const LinkOutcome& outcome)
{
    Selection selection{.units = options.keep};
    std::erase_if(selection.units, [&](UnitId unit) { return outcome.isLinked(unit); });
    const auto keepChosen = [&](const std::vector<Registrar>& candidates) {
        for (const auto& candidate : candidates)
            if (candidate.chosen)
                selection.units.push_back(candidate.trace.unit);
    };
    for (std::size_t i = 0; i < traces.size(); ++i)
        keepChosen(selection.needs.emplace_back(options.needs[i], choose(link, traces[i], outcome)).candidates);
    if (std::ranges::any_of(traces, [](const auto& found) { return !found.empty(); }))
        selection.listeners = findListeners(link, outcome);
    keepChosen(selection.listeners);
    return selection;
}

} // namespace

bool NeededName::isMet() const
{
    return std::ranges::any_of(candidates, [](const Registrar& candidate) {
        return candidate.chosen || (candidate.linked && candidate.trace.kind != Trace::Kind::Mention);
    });
}

Result<Advice> advise(const Link& link, const LinkOptions& options, const Job& job)
{
    const auto traces = findTraces(link, options.needs, job);
    const auto outDir = options.outDir.empty() ? joinPath(link.command.directory, "ldscope-members") : options.outDir;
    auto selection = select(link, options, traces, link.outcome);
    Advice advice{std::move(selection.needs), std::move(selection.listeners)};
    if (link.isListing())
        advice.proposal.outcome = link.outcome;
    else
        advice.proposal = propose(link, selection.units, false, outDir, job);

    const auto& steps = link.files.plan.steps;
    if ((!options.needs.empty() || !options.keep.empty())
        && std::ranges::any_of(steps, [](const LinkStep& step) { return step.whole && step.argument != none; })) {
        const auto plain = replay(link.graph, withoutWhole(link.files.plan), job);
        const auto narrow = select(link, options, traces, plain);
        if (!narrow.units.empty() || std::ranges::all_of(narrow.needs, &NeededName::isMet))
            advice.smaller = propose(link, narrow.units, true, joinPath(outDir, "smaller"), job);
    }
    advice.findings = diagnose(link, advice, job);
    if (job.stopped())
        return cancelled();
    return advice;
}

Result<void> extractMembers(const Link& link, const Advice& advice)
{
    return extractMembers(link, advice.proposal).and_then([&] {
        return advice.smaller ? extractMembers(link, *advice.smaller) : Result<void>();
    });
}

bool changesCommand(const Link& link, const Proposal& proposal)
{
    return !proposal.keep.empty() || proposal.regroups || link.files.leavesWholeOpen
        || std::ranges::any_of(link.command.arguments, [](const Argument& given) { return !given.mistyped.empty(); });
}

std::string commandLine(const Link& link, const Proposal& proposal)
{
    return joinCommand(proposal.command, link.command.isForWindowsShell());
}

} // namespace ldscope::linking
