#include "core/analysis/analysis.h"
#include "core/base/paths.h"
#include "core/diagnosis/diagnose.h"
#include "core/environment/packages.h"
#include "core/source/overlay_source.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

Result<Environment> readAsRequested(Target& target, const Request& request, const Job& job)
{
    for (const auto& [name, value] : request.variables) {
        if (value.empty())
            target.variables.erase(name);
        else if (isLoaderVariable(name) || name == "PATH")
            target.variables[name] = value;
    }
    auto environment = readEnvironment(target, job);
    if (!environment || request.hidden.empty())
        return environment;
    // Hidden files are named relative to the root, which only the first reading tells.
    Strings hidden;
    for (const auto& path : request.hidden) {
        const auto real = target.source->realPath(joinPath(environment->root, path));
        if (!real)
            return std::unexpected(real.error());
        hidden.push_back(*real);
    }
    auto without = target;
    without.source = withoutFiles(target.source, hidden);
    return readEnvironment(without, job);
}

void addSystemOwners(Analysis& analysis, Simulation& simulation)
{
    Strings unowned;
    for (const auto& binary : analysis.binaries)
        if (binary.package == PackageId::None)
            unowned.push_back(binary.path);
    for (const auto& [path, package] : findDpkgOwners(analysis.environment, unowned))
        simulation.ownership().add(path, package);
    for (auto& binary : analysis.binaries)
        if (binary.package == PackageId::None)
            binary.package = simulation.ownership().ownerOf(binary.path);
}

// One file was asked about. Its neighbours were read only as its context.
void keepOnlyFocus(Analysis& analysis, SimulationResult& judgement)
{
    const auto focus = analysis.find(analysis.environment.focus);
    const auto load = analysis.binary(focus).load;
    for (const auto id : analysis.ids()) {
        auto& binary = analysis.binaries[static_cast<std::size_t>(id)];
        binary.inTarget =
            id == focus || (binary.inTarget && load && std::ranges::contains(load->group, id, &LoadedObject::binary));
        if (!binary.load && id != focus)
            binary.reason = "it was not asked about";
    }
    std::erase_if(judgement.failureGroups, [&](const FailureGroup& incident) {
        return !std::ranges::contains(incident.broken, focus) && incident.failures.front().file != focus;
    });
    judgement.missingModules.clear();
}

Result<void> checkNotEmpty(const Analysis& analysis)
{
    const auto& environment = analysis.environment;
    const bool isEmpty = std::ranges::none_of(analysis.binaries, &BinaryResult::inTarget) && analysis.findings.empty();
    if (isEmpty && environment.kind == TargetKind::Folder)
        return fail(Error::Kind::NotFound,
                    fmt::format("{}: no binaries and no Python environment in this folder", environment.label));
    return {};
}

} // namespace

Result<AnalysisPtr> analyze(const Request& request, const Job& job)
{
    return openTarget(request, job).and_then([&](Target target) { return analyze(std::move(target), request, job); });
}

Result<AnalysisPtr> analyze(Target target, const Request& request, const Job& job)
{
    auto analysis = std::make_shared<Analysis>(request, target);
    auto environment = readAsRequested(target, request, job);
    if (!environment)
        return std::unexpected(environment.error());
    analysis->environment = *std::move(environment);

    Simulation simulation(analysis->environment, job);
    if (job.stopped())
        return cancelled();
    const auto& focus = analysis->environment.focus;
    if (!focus.empty() && static_cast<std::size_t>(simulation.catalog().probe(focus).binary) >= simulation.ownCount())
        return fail(Error::Kind::Invalid,
                    fmt::format("{}: not a library, a program, a wheel or a snapshot", analysis->environment.label));
    auto judgement = simulate(simulation, request.imports);
    if (!judgement)
        return std::unexpected(judgement.error());
    analysis->binaries = std::move(judgement->binaries);
    if (!focus.empty())
        keepOnlyFocus(*analysis, *judgement);
    addSystemOwners(*analysis, simulation);

    diagnose(*analysis, simulation, *judgement);
    if (job.stopped())
        return cancelled();
    return checkNotEmpty(*analysis).transform([&] { return AnalysisPtr(std::move(analysis)); });
}

} // namespace ldscope
