#include "core/analysis/analysis.h"
#include "core/analysis/image_findings.h"
#include "core/base/paths.h"
#include "core/diagnosis/diagnose.h"
#include "core/diagnosis/gpu_survey.h"
#include "core/environment/packages/packages.h"
#include "core/simulation/observed.h"
#include "core/simulation/path_file_code.h"
#include "core/source/overlay_source.h"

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
    if (request.hidden.empty())
        return readStartedEnvironment(target, job);
    const auto root = rootOf(target);
    if (!root)
        return std::unexpected(root.error());
    Strings hidden;
    for (const auto& path : request.hidden) {
        const auto real = target.source->realPath(joinPath(*root, path));
        if (!real)
            return std::unexpected(real.error());
        hidden.push_back(*real);
    }
    auto without = target;
    without.source = overlay(target.source, {}, hidden);
    return readStartedEnvironment(without, job);
}

// --gpu describes another machine, whose driver is not this one's.
void applyGpuOptions(GpuMachine& machine, const Request& request)
{
    if (request.gpus || !request.driver.empty())
        machine = {.gpus = request.gpus.value_or(machine.gpus), .driver = request.driver, .isStated = true};
}

void addSystemOwners(std::vector<BinaryResult>& binaries, Environment& environment, Ownership& ownership)
{
    Strings unowned;
    for (const auto& binary : binaries)
        if (binary.package == PackageId::None)
            unowned.push_back(binary.path);
    for (const auto& [path, package] : findDpkgOwners(environment, unowned))
        ownership.add(path, package);
    for (auto& binary : binaries)
        if (binary.package == PackageId::None)
            binary.package = ownership.ownerOf(binary.path);
}

// One file was asked about. Its neighbours were read only as its context.
void keepOnlyFocus(SimulationResult& simulated, BinaryId focus)
{
    const auto load = simulated.binaries.at(static_cast<std::size_t>(focus)).load;
    for (std::size_t i = 0; i < simulated.binaries.size(); ++i) {
        const auto id = static_cast<BinaryId>(i);
        auto& binary = simulated.binaries[i];
        binary.inTarget =
            id == focus || (binary.inTarget && load && std::ranges::contains(load->group, id, &LoadedObject::binary));
        if (!binary.load && id != focus)
            binary.reason = "it was not asked about";
    }
    std::erase_if(simulated.failureGroups, [&](const FailureGroup& group) {
        return !std::ranges::contains(group.broken, focus) && group.failures.front().file != focus;
    });
    simulated.missingModules.clear();
    simulated.raised.clear();
}

// A verdict is the loader's, unless a finding shows that the import fails after the load.
void adopt(Analysis& analysis, SimulationResult simulated, Conclusions conclusions)
{
    analysis.binaries = std::move(simulated.binaries);
    analysis.disagreements = std::move(simulated.disagreements);
    analysis.findings = std::move(conclusions.findings);
    analysis.inventory = std::move(conclusions.inventory);
    for (auto& [id, reason] : conclusions.failAfterLoading) {
        if (auto& binary = analysis.binaries.at(static_cast<std::size_t>(id)); binary.verdict != Verdict::Fails) {
            binary.verdict = Verdict::Fails;
            binary.reason = std::move(reason);
        }
    }
}

// The simulation has followed rules that do not hold in this target.
void withdrawVerdicts(Analysis& analysis)
{
    std::erase_if(analysis.findings, [](const Finding& finding) { return finding.kind != FindingKind::Unreadable; });
    analysis.disagreements.clear();
    for (auto& binary : analysis.binaries) {
        binary.verdict = Verdict::Unknown;
        binary.reason = analysis.environment.unsupported;
        binary.load = nullptr;
        binary.object = nullptr;
    }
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
    applyGpuOptions(analysis->environment.gpuMachine, request);

    const auto kept = std::make_shared<Simulation>(analysis->environment, job);
    auto& simulation = *kept;
    if (job.stopped())
        return cancelled();
    const bool hasFocus = !analysis->environment.focus.empty();
    const auto focus = hasFocus ? simulation.catalog().probe(analysis->environment.focus).binary : BinaryId::None;
    if (hasFocus && static_cast<std::size_t>(focus) >= simulation.ownCount())
        return fail(Error::Kind::Invalid, target.label + ": not a library, a program, a wheel or a snapshot");
    auto asObserved = request;
    if (!analysis->environment.unsupported.empty())
        asObserved.imports.clear();
    else if (request.imports.empty())
        asObserved.imports = observedImports(simulation);
    auto simulated = simulate(simulation, asObserved.imports);
    if (!simulated)
        return std::unexpected(simulated.error());
    if (hasFocus)
        keepOnlyFocus(*simulated, focus);
    addSystemOwners(simulated->binaries, analysis->environment, simulation.ownership());
    if (!analysis->environment.gpuMachine.known().empty())
        addGpuCode(simulated->binaries, analysis->environment, job);

    auto conclusions = diagnose(simulation, *simulated, asObserved);
    analysis->parsedPython = simulation.modules().parsedFiles();
    simulation.forgetJob();
    analysis->simulation = kept;
    adopt(*analysis, *std::move(simulated), std::move(conclusions));
    if (!analysis->environment.unsupported.empty())
        withdrawVerdicts(*analysis);
    addImageFacts(*analysis);
    if (job.stopped())
        return cancelled();
    const bool isEmpty =
        std::ranges::none_of(analysis->binaries, &BinaryResult::inTarget) && analysis->findings.empty();
    if (isEmpty && analysis->environment.kind == TargetKind::Folder)
        return fail(Error::Kind::NotFound, target.label + ": no binaries and no Python environment in this folder");
    return analysis;
}

} // namespace ldscope
