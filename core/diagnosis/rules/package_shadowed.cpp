#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"

// Python takes the first package of a name on sys.path. A source folder that comes before the installed package hides
// it, and has none of its native modules.
namespace ldscope {
namespace {

Diagnosis hiddenBy(const RuleContext& context, BinaryId file, std::string_view top, std::string_view winner)
{
    const auto place = fileName(winner) == "__init__.py" ? parentPath(winner) : winner;
    return {.cause = Cause::PackageShadowed,
            .key = std::string(top),
            .facts = {{"top", top},
                      {"place", place},
                      {"module", context.binary(file).module},
                      {"package", context.owner(file)}},
            .binaries = {file},
            .relatedPaths = {std::string(winner)},
            .packages = {context.owner(file)}};
}

Found hiddenOnThePath(RuleContext& context, BinaryId file)
{
    auto& modules = context.modules();
    const auto id = modules.find(context.binary(file).module);
    const auto& top = modules.at(modules.at(id).top);
    const auto isMissed = [&](const MissingModule& missing) { return missing.always && missing.absence.module == id; };
    if (modules.at(id).kind != Module::Kind::Absent || top.file.empty()
        || isInside(context.realPath(file), parentPath(top.file))
        || !std::ranges::any_of(context.simulated().missingModules, isMissed))
        return std::nullopt;
    // A build for another Python has its own finding.
    if (std::ranges::any_of(modules.filesNamedLike(id),
                            [](const std::string& path) { return isLibraryName(fileName(path)); }))
        return std::nullopt;
    auto found = hiddenBy(context, file, top.name, top.file);
    found.facts.add(factsOfPythonPath(context.environment(), top.file));
    return found;
}

bool isLoadedByRequest(RuleContext& context, BinaryId file)
{
    PythonProcess process(context.simulation());
    for (const auto& name : context.request().imports)
        process.import(context.modules().find(name));
    const auto attempt = std::ranges::find(process.attempts(), file, &Attempt::binary);
    return attempt != process.attempts().end() && isCertain(*attempt, process.certainModules());
}

// The working directory leads sys.path for `python -c`, `python -m` and the prompt, but not for a script that lies
// elsewhere. So this depends on the run, unless --import says what the run is.
Found hiddenByWorkingDirectory(RuleContext& context, BinaryId file)
{
    const auto& environment = context.environment();
    const auto& source = *environment.source;
    const auto& module = context.binary(file).module;
    const auto top = module.substr(0, module.find('.'));
    const auto base = joinPath(environment.workingDirectory, top);
    const auto winner = source.isFile(base + "/__init__.py") ? base + "/__init__.py" : base + ".py";
    if (!source.isFile(winner)
        || source.realPath(winner)
            == source.realPath(context.modules().at(context.modules().find(top)).file).value_or(""))
        return std::nullopt;

    const auto inPlace = joinPath(environment.workingDirectory, replaceAll(module, ".", "/"));
    const auto isBuiltThere = [&](const Entry& entry) {
        return stemOf(entry.name) == fileName(inPlace) && isLibraryName(entry.name);
    };
    if (std::ranges::any_of(source.entries(parentPath(inPlace)), isBuiltThere))
        return std::nullopt;
    auto found = hiddenBy(context, file, top, winner);
    found.severity = errorIf(isLoadedByRequest(context, file));
    found.facts.add("inWorkingDirectory", true);
    return found;
}

} // namespace

Diagnoses packageShadowed(RuleContext& context)
{
    const auto& environment = context.environment();
    Diagnoses all;
    if (!environment.focus.empty() || !environment.interpreter || environment.interpreter->path.empty())
        return all;
    for (const auto& [id, binary] : context.files()) {
        if (!binary.inTarget || binary.module.empty() || binary.package == PackageId::None
            || !environment.package(binary.package).editableRoot.empty())
            continue;
        if (auto found = hiddenOnThePath(context, id).or_else([&] { return hiddenByWorkingDirectory(context, id); }))
            all.push_back(*std::move(found));
    }
    return all;
}

} // namespace ldscope
