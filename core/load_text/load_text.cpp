#include "core/load_text/load_text.h"

#include "core/base/paths.h"

#include <fmt/format.h>

#include <utility>

namespace ldscope {

using enum OutcomeText::Tone;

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
    switch (candidate.outcome) {
    case Candidate::Outcome::Absent:
        return {Passed, "not there", "There is no such file."};
    case Candidate::Outcome::Skipped:
        return {Unsure, "skipped", fmt::format("The loader passes over it: {}.", candidate.reason), candidate.binary};
    case Candidate::Outcome::Fatal:
        return {Bad, "rejected", fmt::format("The loader rejects it, and looks no further: {}.", candidate.reason),
                candidate.binary};
    case Candidate::Outcome::Chosen:
        if (candidate.binary == BinaryId::None)
            return {Plain, "assumed", "The target holds no copy to read, so it is taken to be there."};
        return {Good, "found", "The search ends here, whatever other copies there are.", candidate.binary};
    }
    std::unreachable();
}

OutcomeText outcomeOf(const Analysis& analysis, const Edge& edge)
{
    switch (edge.state) {
    case Edge::State::Resolved:
        return {Good, edge.candidates.empty() ? "found" : ruleText(analysis, edge.candidates.back()),
                edge.candidates.empty() ? "" : std::string(meaningOf(edge.candidates.back().rule)), edge.target};
    case Edge::State::Assumed:
        return {Plain, "part of the system",
                std::string(meaningOf(edge.candidates.empty() ? SearchRule::Assumed : edge.candidates.back().rule))};
    case Edge::State::Unknown:
        return {Unsure, "unknown", "It is not in the target, and may come from a dependency that was not supplied."};
    case Edge::State::Optional:
        return {Passed, "absent, but optional", "It is weak or delay-loaded, so the load goes on without it."};
    case Edge::State::Missing:
        return {Bad, "not found",
                edge.candidates.empty() ? "The loader has nowhere to look for it."
                                        : fmt::format("The loader tries {} and finds no usable file.",
                                                      counted(edge.candidates.size(), "place"))};
    case Edge::State::Rejected:
        return edge.candidates.empty() ? OutcomeText{Bad, "rejected"} : outcomeOf(edge.candidates.back());
    }
    std::unreachable();
}

OutcomeText outcomeOf(const Analysis& analysis, const Binding& binding)
{
    switch (binding.state) {
    case Binding::State::Bound:
        return {Good, std::string(shortName(analysis, binding.provider)), "", binding.provider};
    case Binding::State::Assumed:
        return {Plain, "assumed", "It belongs to a system library or an interpreter that the target cannot show."};
    case Binding::State::WeakNull:
        return {Passed, "weak, left null", "Nothing defines it. The reference is weak, so it is null and no error."};
    case Binding::State::Deferred:
        return {Unsure, "fails if called", "Nothing defines it. It is bound lazily, so only a call to it fails."};
    case Binding::State::Unknown:
        return {Unsure, "unknown", "A library that might define it is missing or was not supplied."};
    case Binding::State::Unresolved:
        return {Bad, "undefined", "Nothing that the loader asks defines it."};
    }
    std::unreachable();
}

OutcomeText outcomeOf(const Analysis& analysis, const LoadedObject& user, std::size_t index)
{
    OutcomeText outcome = outcomeOf(analysis, user.bindings.at(index));
    const Binary& facts = *analysis.binary(user.binary).facts;
    const auto library = facts.imports.at(index).library;
    if (outcome.file == BinaryId::None && library >= 0 && std::cmp_less(library, facts.dependencies.size()))
        outcome.text += fmt::format(" ({})", fileName(facts.dependencies[static_cast<std::size_t>(library)].name));
    return outcome;
}

std::string withoutRoot(const Analysis& analysis, std::string_view message)
{
    const std::string& root = analysis.environment.root;
    return root.size() > 1 ? replaceAll(std::string(message), root + '/', "") : std::string(message);
}

} // namespace ldscope
