#include "core/facts/table.h"
#include "core/simulation/modules.h"
#include "core/simulation/python_abi.h"

#include <algorithm>

// Chooses the modules that are evaluated. Evaluating all would take many times as long as replaying their steps, and
// tell no more about nearly any of them.
namespace ldscope {
namespace {

// Many helpers import by a computed name only to look something up, as one that attaches docstrings does. Following
// their calls would take longer than all the rest.
bool isMeantToImport(std::string_view function)
{
    return matchesFact("(?i).*(import|load|require|ext|module|backend|native|lib).*", function);
}

} // namespace

const python::Program* Modules::programOf(ModuleId id)
{
    sourceOf(id);
    auto& module = edit(id);
    if (!module.program && !module.standard && !std::exchange(module.lookedForProgram, true))
        module.program = m_scans->parse(module.file);
    return module.program.get();
}

bool Modules::opensLibraries(ModuleId id)
{
    const auto& source = sourceOf(id);
    return source.mayLoad && source.isOfInterest && source.program
        && (std::ranges::contains(steps(id), PythonStep::Kind::LoadLibrary, &PythonStep::kind)
            || source.program->opensLibraries());
}

// Whether it imports, under a try or a condition, a module of its package that opens libraries, or a subpackage that
// passes one on. Only an evaluation tells whether the import goes on without that.
bool Modules::triesOwnLoader(ModuleId id, bool isBelowGuard)
{
    for (std::size_t i = 0; i < steps(id).size(); ++i) {
        const auto& step = steps(id)[i];
        if (!step.function.empty() || !(isBelowGuard || step.tryBlock != 0 || step.conditional))
            continue;
        for (const auto [other, isCertain] : importedBy(id, i))
            if (other != id && at(other).top == at(id).top
                && (opensLibraries(other)
                    || (!isBelowGuard && at(other).kind == Module::Kind::Package && triesOwnLoader(other, true))))
                return true;
    }
    return false;
}

// Whether a condition that the scan cannot decide picks a native module of its package, as in SWIG's wrappers, or picks
// a module that does so.
bool Modules::choosesOwnExtension(ModuleId id, bool isBelowChoice)
{
    for (std::size_t i = 0; i < steps(id).size(); ++i) {
        if (const auto& step = steps(id)[i]; !step.function.empty() || !step.conditional || step.tryBlock != 0)
            continue;
        for (const auto [other, isCertain] : importedBy(id, i))
            if (other != id && at(other).top == at(id).top
                && (at(other).native
                    || (!isBelowChoice && at(other).kind == Module::Kind::Source && choosesOwnExtension(other, true))))
                return true;
    }
    return false;
}

// The module that defines a function of this name that may load something: this one, or one that it takes it from.
ModuleId Modules::findLoader(ModuleId id, const std::string& name, int depth)
{
    const auto& all = steps(id);
    if (const auto* program = sourceOf(id).mayLoad ? programOf(id) : nullptr;
        program != nullptr && program->loaders().contains(name))
        return id;
    for (std::size_t i = 0; depth > 0 && i < all.size(); ++i)
        if (std::ranges::contains(all[i].words, name) && !importedBy(id, i).empty())
            return findLoader(importedBy(id, i).front().module, name, depth - 1);
    return ModuleId::None;
}

Modules::ImportedLoaders Modules::importedLoaders(ModuleId id)
{
    ImportedLoaders found;
    const auto& words = sourceOf(id).words;
    const auto consider = [&](ModuleId other, const std::string& name) {
        if (at(other).standard)
            return;
        const bool soundsSo = name.contains("load");
        if (!soundsSo && (at(other).top != at(id).top || !sourceOf(other).mayLoad))
            return;
        const bool isCalled = (!words || words->calls(name)) && isMeantToImport(name);
        if (!soundsSo && !isCalled && !opensLibraries(other))
            return;
        if (const auto definer = findLoader(other, name, soundsSo ? 2 : 0);
            definer != ModuleId::None && opensLibraries(definer))
            found.ofLibraries.insert(name);
        else if (definer != ModuleId::None && isCalled)
            found.ofModules.insert(name);
    };
    python::Names calledToLoad;
    for (const auto& step : steps(id))
        if (step.kind == PythonStep::Kind::Call && step.function.empty() && step.name.contains("load"))
            calledToLoad.insert(step.name);
    for (std::size_t i = 0; i < steps(id).size(); ++i) {
        const auto& step = steps(id)[i];
        if (step.kind != PythonStep::Kind::Import || !step.function.empty())
            continue;
        for (const auto [other, isCertain] : importedBy(id, i)) {
            for (const auto& word : isCertain ? std::span(step.words) : std::span<const std::string>())
                consider(other, word);
            const bool takesAll = !isCertain || step.words.empty() || step.words.front() == "*";
            if (!takesAll)
                continue;
            // As in `findlibs.load("fdb5")`, where the function is that of a whole package, or of another's module.
            if (at(other).top != at(id).top || at(other).kind != Module::Kind::Source) {
                for (const auto& name : calledToLoad)
                    consider(other, name);
                continue;
            }
            if (opensLibraries(other)) {
                found.ofLibraries.merge(python::Names(at(other).program->loaders()));
                // Any other call into that module may set what its loaders read.
                found.ofLibraries.emplace(lastPartOf(at(other).name));
            }
            // As in `helpers.load_extension("_ext")`.
            for (const auto& call : sourceOf(other).mayLoad ? std::span(steps(id)) : std::span<const PythonStep>())
                if (call.kind == PythonStep::Kind::Call && call.function.empty())
                    consider(other, call.name);
        }
    }
    return found;
}

bool Modules::needsEvaluation(ModuleId id)
{
    const auto& all = steps(id);
    auto& module = edit(id);
    if (module.isEvaluated)
        return *module.isEvaluated;
    module.isEvaluated = false;
    if (module.standard || module.source->isStepsOnly)
        return false;
    auto [loaders, ofModules] = importedLoaders(id);
    const bool triesLoader = triesOwnLoader(id) || choosesOwnExtension(id);
    const bool isWanted = triesLoader || module.source->isOfInterest || !ofModules.empty();
    if (!isWanted && loaders.empty())
        return false;
    if (!isWanted && !module.program)
        module.program = m_scans->parse(module.file, loaders);
    const auto* program = isWanted ? programOf(id) : module.program.get();
    if (program == nullptr)
        return false;
    if (!loaders.empty())
        loaders = program->withCallers(std::move(loaders));
    loaders.merge(ofModules);
    module.isEvaluated =
        triesLoader || std::ranges::any_of(program->top().children, [&](const python::Node& statement) {
            return program->isDecisive(statement, loaders)
                || (module.source->mentionsVersion && program->summaryOf(statement).checksVersion);
        });
    // A function that only imports is no loader, but a replay of the steps would follow it.
    for (const auto& step : all)
        if (step.kind == PythonStep::Kind::Call && step.function.empty()
            && (!stepsIn(id, step.name).empty() || step.name.contains("load") || step.name.contains("init")
                || step.name.contains("setup")))
            loaders.insert(step.name);
    module.loaders = std::move(loaders);
    return *module.isEvaluated;
}

StringMap<PythonFile> Modules::parsedFiles() const
{
    StringMap<PythonFile> files;
    const auto add = [&](const std::string& path, const PythonFile& source, const python::ProgramPtr& program) {
        files[m_environment.source->realPath(path).value_or(path)] = {.program = program,
                                                                      .mayLoad = source.mayLoad,
                                                                      .mentionsVersion = source.mentionsVersion,
                                                                      .isOfInterest = source.isOfInterest};
    };
    for (const auto& [path, source] : m_scans->parsed())
        add(path, *source, source->program);
    for (const auto& module : m_modules)
        if (module.program && module.program != module.source->program)
            add(module.file, *module.source, module.program);
    return files;
}

} // namespace ldscope
