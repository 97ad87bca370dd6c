#include "core/inspect/step_text.h"

#include "core/base/paths.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace ldscope {
namespace {

using enum Outcome::Tone;

const Binary& factsOf(const Replay& replay, const Step& step)
{
    return *replay.analysis->binary(step.object->binary).facts;
}

StepText start(const Replay& replay)
{
    const Analysis& analysis = *replay.analysis;
    const std::size_t held = replay.load->before.size();
    const std::string& context = analysis.binary(replay.file).context;
    std::string explanation = context.empty() ? "" : fmt::format("It is loaded {}. ", context);
    if (held > 0)
        explanation += "Libraries that the process holds are reused without a search. ";
    if (replay.inherited > 0)
        explanation += fmt::format("Its global scope, which every lookup goes through first, has {}. ",
                                   counted(replay.inherited, "file"));
    if (const BinaryId opened = replay.load->request.target; opened != BinaryId::None && opened != replay.file)
        explanation +=
            fmt::format("{} comes in as a part of {}.", shortName(analysis, replay.file), shortName(analysis, opened));
    return {held == 0 ? "Start with an empty process" : "Start with a process that holds " + counted(held, "file"),
            {Plain, "", std::string(trim(explanation))}};
}

StepText request(const Replay& replay, const Step& step)
{
    const Analysis& analysis = *replay.analysis;
    return {step.object != nullptr
                ? fmt::format("{} needs {}", shortName(analysis, step.object->binary), step.edge->name)
                : "Open " + analysis.display(step.edge->name),
            outcomeOf(analysis, *step.edge)};
}

StepText attempt(const Replay& replay, const Step& step)
{
    const Candidate& candidate = step.edge->candidates[step.index];
    Outcome outcome = outcomeOf(candidate);
    outcome.text = fmt::format("{} ({})", outcome.text, ruleText(*replay.analysis, candidate));
    outcome.explanation = fmt::format("{} {}", meaningOf(candidate.rule), outcome.explanation);
    const std::string place = placeOf(*replay.analysis, candidate);
    if (candidate.rule == SearchRule::AlreadyLoaded)
        return {"Reuse " + place, outcome};
    const bool assumed = candidate.outcome == Candidate::Outcome::Chosen && candidate.binary == BinaryId::None;
    return {assumed ? fmt::format("Take {} from the system", place) : "Try " + place, outcome};
}

StepText widening(const Replay& replay, std::size_t position)
{
    return {"Add what the reused libraries need",
            {Plain, counted(replay.endOf(replay.stageOf(position)) - position - 1, "file"),
             "The process holds these already, so there is no search. They still join the scope of this load."}};
}

StepText addition(const Replay& replay, const Step& step)
{
    const BinaryId file = step.object->binary;
    const bool held = std::ranges::contains(replay.load->before, file, &LoadedObject::binary);
    const char* const effect = factsOf(replay, step).format == Format::Elf
        ? "It goes to the end of the scope, so the files before it win where both define a symbol."
        : "Imports that name it can now be bound.";
    return {fmt::format("Add {} to the scope", shortName(*replay.analysis, file)),
            {Plain, fmt::format("position {}", step.scopeSize),
             fmt::format("{} {}", held ? "The process holds it already." : "The loader maps it into memory.", effect),
             file}};
}

StepText binding(const Replay& replay, const Step& step)
{
    const auto& bindings = step.object->bindings;
    const auto undefined = std::ranges::count(bindings, Binding::State::Unresolved, &Binding::state);
    const BinaryId file = step.object->binary;
    return {fmt::format("Bind {} of {}", counted(bindings.size(), "import"), shortName(*replay.analysis, file)),
            {undefined > 0 ? Bad : Good, undefined > 0 ? fmt::format("{} undefined", undefined) : "done",
             "With all libraries in memory, the loader finds a definition for each symbol that a file imports. It "
             "takes a file's dependencies before the file itself.",
             file}};
}

StepText lookup(const Replay& replay, std::size_t position)
{
    const Step& step = replay.steps[position];
    const Binary& facts = factsOf(replay, step);
    const Import& symbol = facts.imports[step.index];
    Outcome outcome = outcomeOf(*replay.analysis, *step.object, step.index);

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
        const std::size_t passed = filesPassedOver(replay, position);
        outcome.explanation = passed == 0
            ? outcome.text + " defines it."
            : fmt::format("{} it, and then {} defines it.", counted(passed, "file lacks", "files lack"), outcome.text);
    }
    outcome.explanation = how + ' ' + outcome.explanation;
    return {"Look up " + readableName(symbol.name), outcome, std::string(symbol.name)};
}

std::string causeOf(const Analysis& analysis, const Failure& failure)
{
    const std::string_view file = failure.file != BinaryId::None ? shortName(analysis, failure.file) : failure.name;
    switch (failure.kind) {
    case Failure::Kind::LibraryMissing:
        return fmt::format("No usable {} is in any place that the loader tries.", failure.name);
    case Failure::Kind::FileRejected:
        return fmt::format("{} is no library that this process can load.", file);
    case Failure::Kind::VersionMissing:
        return fmt::format("The loader checks the versions that each file requires, and {} lacks {}.", file,
                           failure.version);
    case Failure::Kind::SymbolMissing:
        return "One undefined symbol ends the load. The message names only the first.";
    case Failure::Kind::ExecutableStack:
        return fmt::format("{} asks for an executable stack, which this loader refuses.", file);
    case Failure::Kind::Signature:
        return fmt::format("The system refuses the code signature of {}.", file);
    case Failure::Kind::StaticTls:
        return fmt::format("The thread-local data of {} does not fit into the space that is left for it.", file);
    case Failure::Kind::InitMissing:
        return "The file loads, but Python finds no init function of the module's name in it.";
    case Failure::Kind::ForeignAbiTag:
        return "The file's name marks it for another Python, so this one never opens it.";
    }
    std::unreachable();
}

StepText failure(const Replay& replay)
{
    const Failure& first = replay.load->failures.front();
    return {"The load fails",
            {Bad, "fails", causeOf(*replay.analysis, first), first.file},
            first.kind == Failure::Kind::SymbolMissing ? first.name : "",
            first.message};
}

StepText finish(const Replay& replay)
{
    if (!replay.load->unknown.empty())
        return {"The files cannot tell", {Unsure, "unknown", replay.load->unknown}};
    return {"The load succeeds",
            {Good, "loads", "Every library and symbol is in place. The loader would now run the files' initializers."}};
}

} // namespace

StepText describeStep(const Replay& replay, std::size_t step)
{
    const Step& at = replay.steps.at(step);
    switch (at.kind) {
    case Step::Kind::Start:
        return start(replay);
    case Step::Kind::Request:
        return request(replay, at);
    case Step::Kind::Try:
        return attempt(replay, at);
    case Step::Kind::Add:
        return addition(replay, at);
    case Step::Kind::Widen:
        return widening(replay, step);
    case Step::Kind::Bind:
        return binding(replay, at);
    case Step::Kind::Lookup:
        return lookup(replay, step);
    case Step::Kind::Fail:
        return failure(replay);
    case Step::Kind::Finish:
        return finish(replay);
    }
    std::unreachable();
}

std::size_t filesPassedOver(const Replay& replay, std::size_t step)
{
    const Step& at = replay.steps.at(step);
    if (at.kind != Step::Kind::Lookup || factsOf(replay, at).imports[at.index].library != Import::anyLibrary)
        return 0;
    const auto scope = std::span(replay.scope).first(at.scopeSize);
    const BinaryId provider = at.object->bindings[at.index].provider;
    const auto found = std::ranges::find(scope, provider);
    // A provider outside the scope was reached through another file's re-export.
    return provider != BinaryId::None && found == scope.end() ? 0 : static_cast<std::size_t>(found - scope.begin());
}

} // namespace ldscope
