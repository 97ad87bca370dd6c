#include "core/step_through/step_through.h"

#include "core/base/paths.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace ldscope {
namespace {

using enum OutcomeText::Tone;

const Binary& factsOf(const StepThrough& walk, const LoadStep& step)
{
    return *walk.analysis->binary(step.object->binary).facts;
}

StepText start(const StepThrough& walk)
{
    const Analysis& analysis = *walk.analysis;
    const std::size_t held = walk.load->before.size();
    const std::string& context = analysis.binary(walk.file).context;
    std::string explanation = context.empty() ? "" : fmt::format("It is loaded {}. ", context);
    if (held > 0)
        explanation += "Libraries that the process holds are reused without a search. ";
    if (walk.inherited > 0)
        explanation += fmt::format("Its global scope, which every lookup goes through first, has {}. ",
                                   counted(walk.inherited, "file"));
    if (const BinaryId opened = walk.load->request.target; opened != BinaryId::None && opened != walk.file)
        explanation +=
            fmt::format("{} comes in as a part of {}.", shortName(analysis, walk.file), shortName(analysis, opened));
    return {held == 0 ? "Start with an empty process" : "Start with a process that holds " + counted(held, "file"),
            {Plain, "", std::string(trim(explanation))}};
}

StepText attempt(const StepThrough& walk, const LoadStep& step)
{
    const Candidate& candidate = step.edge->candidates[step.index];
    OutcomeText outcome = outcomeOf(candidate);
    outcome.text = fmt::format("{} ({})", outcome.text, ruleText(*walk.analysis, candidate));
    outcome.explanation = fmt::format("{} {}", meaningOf(candidate.rule), outcome.explanation);
    const std::string place = placeOf(*walk.analysis, candidate);
    if (candidate.rule == SearchRule::AlreadyLoaded)
        return {"Reuse " + place, outcome};
    const bool assumed = candidate.outcome == Candidate::Outcome::Chosen && candidate.binary == BinaryId::None;
    return {assumed ? fmt::format("Take {} from the system", place) : "Try " + place, outcome};
}

StepText addition(const StepThrough& walk, const LoadStep& step)
{
    const BinaryId file = step.object->binary;
    const bool held = std::ranges::contains(walk.load->before, file, &LoadedObject::binary);
    const char* const arrival = held ? "The process holds it already." : "The loader maps it into memory.";
    return {fmt::format("Add {} to the scope", shortName(*walk.analysis, file)),
            outcomeNamed(factsOf(walk, step).format == Format::Elf ? "added elf" : "added other",
                         {{"position", std::to_string(step.scopeSize)}, {"arrival", arrival}}, file)};
}

StepText binding(const StepThrough& walk, const LoadStep& step)
{
    const auto& bindings = step.object->bindings;
    const auto undefined = std::ranges::count(bindings, Binding::State::Unresolved, &Binding::state);
    const BinaryId file = step.object->binary;
    const Platform& platform = walk.analysis->environment.platform;
    const std::string order = platform.format() == Format::Elf && platform.libc != Libc::Musl
        ? "It takes a file's dependencies before the file itself."
        : "It takes the libraries in the order in which it loaded them.";
    return {fmt::format("Bind {} of {}", counted(bindings.size(), "import"), shortName(*walk.analysis, file)),
            outcomeNamed(undefined > 0 ? "bind failed" : "bind done",
                         {{"undefined", std::to_string(undefined)}, {"order", order}}, file)};
}

StepText lookup(const StepThrough& walk, std::size_t position)
{
    const LoadStep& step = walk.steps[position];
    const Binary& facts = factsOf(walk, step);
    const Import& symbol = facts.imports[step.index];
    OutcomeText outcome = outcomeOf(*walk.analysis, *step.object, step.index);

    std::string how = "The loader asks the files of the scope in order, and takes the first definition.";
    if (symbol.library >= 0 && std::cmp_less(symbol.library, facts.dependencies.size()))
        how = fmt::format("The import names its library, so the loader asks only {}.",
                          fileName(facts.dependencies[static_cast<std::size_t>(symbol.library)].name));
    else if (symbol.library == Import::self || symbol.library == Import::mainExecutable)
        how =
            fmt::format("The loader asks only {}.", symbol.library == Import::self ? "the file itself" : "the program");
    if (const auto version = facts.versionName(symbol.version); !version.empty())
        how += fmt::format(" It wants version {}.", version);
    if (outcome.file != BinaryId::None) {
        const std::size_t passed = filesPassedOver(walk, position);
        outcome.explanation = passed == 0
            ? outcome.text + " defines it."
            : fmt::format("{} it, and then {} defines it.", counted(passed, "file lacks", "files lack"), outcome.text);
    }
    outcome.explanation = how + ' ' + outcome.explanation;
    return {"Look up " + readableName(symbol.name), outcome, std::string(symbol.name)};
}

} // namespace

StepText describeStep(const StepThrough& walk, std::size_t step)
{
    const Analysis& analysis = *walk.analysis;
    const LoadStep& at = walk.steps.at(step);
    const auto& failures = walk.load->failures;
    switch (at.kind) {
    case LoadStep::Kind::Start:
        return start(walk);
    case LoadStep::Kind::Request:
        return {at.object != nullptr ? fmt::format("{} needs {}", shortName(analysis, at.object->binary), at.edge->name)
                                     : "Open " + analysis.display(at.edge->name),
                outcomeOf(analysis, *at.edge)};
    case LoadStep::Kind::Try:
        return attempt(walk, at);
    case LoadStep::Kind::Add:
        return addition(walk, at);
    case LoadStep::Kind::Widen:
        return {"Add what the reused libraries need",
                outcomeNamed("scope widened", {{"files", counted(walk.endOf(walk.stageOf(step)) - step - 1, "file")}})};
    case LoadStep::Kind::CheckVersions:
        return {fmt::format("Check the versions that {} requires", shortName(analysis, at.object->binary)),
                outcomeNamed("version missing", {{"version", failures.front().version}}, failures.front().file)};
    case LoadStep::Kind::Bind:
        return binding(walk, at);
    case LoadStep::Kind::Lookup:
        return lookup(walk, step);
    case LoadStep::Kind::Fail:
        return {"The load fails", outcomeOf(analysis, failures.front()),
                failures.front().kind == Failure::Kind::SymbolMissing ? failures.front().name : "",
                failures.front().message};
    case LoadStep::Kind::Finish:
        if (!walk.load->unknown.empty())
            return {"The files cannot tell", {Unsure, "unknown", walk.load->unknown}};
        return {"The load succeeds", outcomeNamed("load succeeded")};
    }
    std::unreachable();
}

std::size_t filesPassedOver(const StepThrough& walk, std::size_t step)
{
    const LoadStep& at = walk.steps.at(step);
    if (at.kind != LoadStep::Kind::Lookup || factsOf(walk, at).imports[at.index].library != Import::anyLibrary)
        return 0;
    const auto scope = std::span(walk.scope).first(at.scopeSize);
    const BinaryId provider = at.object->bindings[at.index].provider;
    const auto found = std::ranges::find(scope, provider);
    // A provider outside the scope was reached through another file's re-export.
    return provider != BinaryId::None && found == scope.end() ? 0 : static_cast<std::size_t>(found - scope.begin());
}

} // namespace ldscope
