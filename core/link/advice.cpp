#include "core/link/advice.h"

#include "core/base/paths.h"
#include "core/link/needed_names.h"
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
    for (const auto id : link.initializersDroppedBy(outcome)) {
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

// The needs and the listeners, for a link that comes to `outcome`.
Advice select(const Link& link, const Strings& names, const std::vector<std::vector<Trace>>& traces,
              const LinkOutcome& outcome)
{
    Advice advice;
    for (std::size_t i = 0; i < traces.size(); ++i)
        advice.needs.emplace_back(names[i], choose(link, traces[i], outcome));
    if (std::ranges::any_of(traces, [](const auto& found) { return !found.empty(); }))
        advice.listeners = findListeners(link, outcome);
    return advice;
}

std::set<UnitId> unitsToKeep(const Advice& advice, const std::vector<UnitId>& picked, const LinkOutcome& outcome)
{
    std::set<UnitId> units(picked.begin(), picked.end());
    std::erase_if(units, [&](UnitId unit) { return outcome.isLinked(unit); });
    for (const auto& trace : advice.chosen())
        units.insert(trace.unit);
    return units;
}

} // namespace

bool NeededName::isMet() const
{
    return std::ranges::any_of(candidates, [](const Registrar& candidate) {
        return candidate.chosen || (candidate.linked && candidate.trace.kind != Trace::Kind::Mention);
    });
}

std::vector<Trace> Advice::chosen() const
{
    std::vector<Trace> traces;
    for (const auto& need : needs)
        for (const auto& candidate : need.candidates)
            if (candidate.chosen)
                traces.push_back(candidate.trace);
    for (const auto& listener : listeners)
        traces.push_back(listener.trace);
    return traces;
}

Result<Advice> advise(const Link& link, const LinkOptions& options, const Job& job)
{
    const auto traces = findTraces(link, options.needs, job);
    const auto outDir = options.outDir.empty() ? joinPath(link.command.directory, "ldscope-members") : options.outDir;
    auto advice = select(link, options.needs, traces, link.outcome);
    if (link.isListing())
        advice.proposal.outcome = link.outcome;
    else
        advice.proposal = propose(link, unitsToKeep(advice, options.keep, link.outcome), false, outDir, job);

    const auto& steps = link.files.plan.steps;
    if ((!options.needs.empty() || !options.keep.empty())
        && std::ranges::any_of(steps, [](const LinkStep& step) { return step.whole && step.argument != none; })) {
        const auto plain = replay(link.graph, withoutWhole(link.files.plan), job);
        const auto narrow = select(link, options.needs, traces, plain);
        const auto units = unitsToKeep(narrow, options.keep, plain);
        if (!units.empty() || std::ranges::all_of(narrow.needs, &NeededName::isMet))
            advice.smaller = propose(link, units, true, joinPath(outDir, "smaller"), job);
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
    Strings quoted;
    for (const auto& word : proposal.command) {
        if (!link.command.isForWindowsShell())
            quoted.push_back(shellWord(word));
        else if (word.find_first_of(" \t\"&|<>^()%") == std::string::npos)
            quoted.push_back(word);
        else
            quoted.push_back('"' + replaceAll(word, "\"", "\"\"") + '"');
    }
    return join(quoted, " ");
}

} // namespace ldscope::linking
