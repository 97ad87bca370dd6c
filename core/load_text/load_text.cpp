#include "core/load_text/load_text.h"

#include "core/base/paths.h"
#include "core/facts/table.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ldscope {

OutcomeText outcomeNamed(std::string_view name, Blanks blanks, BinaryId file)
{
    static const auto table = factTable("load_outcomes");
    static constexpr std::array tones{"plain", "passed", "good", "unsure", "bad"};
    const FactRow& row = *rowMatching(table, name);
    fmt::dynamic_format_arg_store<fmt::format_context> values;
    for (const auto& [blank, value] : blanks)
        values.push_back(fmt::arg(blank, value));
    return {static_cast<OutcomeText::Tone>(std::ranges::find(tones, row.at(1)) - tones.begin()),
            fmt::vformat(row.at(2), values), row.size() > 3 ? fmt::vformat(row[3], values) : "", file};
}

std::string_view nameOf(Edge::State state)
{
    static constexpr std::array names{"resolved", "assumed", "unknown", "optional", "missing", "rejected"};
    return names.at(std::to_underlying(state));
}

std::string_view nameOf(Binding::State state)
{
    static constexpr std::array names{"bound", "assumed", "weak-null", "deferred", "unknown", "unresolved"};
    return names.at(std::to_underlying(state));
}

std::string_view shortName(const Analysis& analysis, BinaryId file)
{
    return fileName(analysis.binary(file).path);
}

std::string placeOf(const Analysis& analysis, const Candidate& candidate)
{
    const bool reused = candidate.rule == SearchRule::AlreadyLoaded && candidate.binary != BinaryId::None;
    if (reused)
        return analysis.display(candidate.binary);
    // A bare name would not say that the loader looked in the target's root.
    const std::string place = analysis.display(candidate.path);
    return place != candidate.path && !place.contains('/') ? "./" + place : place;
}

std::string ruleText(const Analysis& analysis, const Candidate& candidate)
{
    if (candidate.rule == SearchRule::Path)
        return "named by its path";
    if (candidate.ruleFrom == BinaryId::None)
        return std::string(nameOf(candidate.rule));
    const std::string_view file = shortName(analysis, candidate.ruleFrom);
    if (candidate.rule == SearchRule::AlreadyLoaded)
        return fmt::format("{} by {}", nameOf(candidate.rule), file);
    if (candidate.rule == SearchRule::ModuleFolder || candidate.rule == SearchRule::ApplicationFolder)
        return fmt::format("folder of {}", file);
    const bool isMachO = analysis.binary(candidate.ruleFrom).facts->format == Format::MachO;
    return fmt::format("{} of {}", isMachO && candidate.rule == SearchRule::Rpath ? "LC_RPATH" : nameOf(candidate.rule),
                       file);
}

OutcomeText outcomeOf(const Candidate& candidate)
{
    static constexpr std::array names{"candidate absent", "candidate skipped", "candidate fatal", "candidate chosen"};
    if (candidate.outcome == Candidate::Outcome::Chosen && candidate.binary == BinaryId::None)
        return outcomeNamed("candidate assumed");
    return outcomeNamed(names.at(std::to_underlying(candidate.outcome)), {{"reason", candidate.reason}},
                        candidate.binary);
}

OutcomeText outcomeOf(const Analysis& analysis, const Edge& edge)
{
    const auto name = fmt::format("request {}", nameOf(edge.state));
    const auto file = edge.state == Edge::State::Resolved ? edge.target : BinaryId::None;
    if (edge.candidates.empty())
        return outcomeNamed(name + " untried", {{"meaning", meaningOf(SearchRule::Assumed)}}, file);
    const Candidate& last = edge.candidates.back();
    if (edge.state == Edge::State::Rejected)
        return outcomeOf(last);
    const auto places = counted(edge.candidates.size(), "place");
    return outcomeNamed(
        name, {{"rule", ruleText(analysis, last)}, {"meaning", meaningOf(last.rule)}, {"places", places}}, file);
}

OutcomeText outcomeOf(const Analysis& analysis, const Failure& failure)
{
    static constexpr std::array kinds{"library-missing", "file-rejected",    "version-missing",
                                      "symbol-missing",  "executable-stack", "signature",
                                      "static-tls",      "init-missing",     "foreign-abi-tag"};
    static_assert(kinds.size() == std::to_underlying(Failure::Kind::ForeignAbiTag) + 1);
    const bool linksOtherPython = failure.kind == Failure::Kind::ForeignAbiTag && failure.requester != BinaryId::None;
    const std::string kind = linksOtherPython ? "foreign-python" : kinds.at(std::to_underlying(failure.kind));
    const std::string_view file = failure.file != BinaryId::None ? shortName(analysis, failure.file) : failure.name;
    return outcomeNamed("failure " + kind, {{"name", failure.name}, {"file", file}, {"version", failure.version}},
                        failure.file);
}

OutcomeText outcomeOf(const Analysis& analysis, const LoadedObject& user, std::size_t index)
{
    const Binding& binding = user.bindings.at(index);
    const auto name = fmt::format("import {}", nameOf(binding.state));
    if (binding.state == Binding::State::Bound)
        return outcomeNamed(name, {{"provider", shortName(analysis, binding.provider)}}, binding.provider);
    OutcomeText outcome = outcomeNamed(name);
    const Binary& facts = *analysis.binary(user.binary).facts;
    const auto library = facts.imports.at(index).library;
    if (library >= 0 && std::cmp_less(library, facts.dependencies.size()))
        outcome.text += fmt::format(" ({})", fileName(facts.dependencies[static_cast<std::size_t>(library)].name));
    return outcome;
}

std::string withoutRoot(const Analysis& analysis, std::string_view message)
{
    const std::string& root = analysis.environment.root;
    return root.size() > 1 ? replaceAll(std::string(message), root + '/', "") : std::string(message);
}

} // namespace ldscope
