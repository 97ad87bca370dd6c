#include "core/simulation/entry_points.h"

#include "core/simulation/python_abi.h"

#include <algorithm>

namespace ldscope {

void importPackage(Modules& modules, PythonProcess& process, ModuleId package, Reach reach)
{
    process.import(package, reach);
    const auto& module = modules.at(package);
    if (module.kind != Module::Kind::Package || !modules.steps(package).empty()
        || modules.sourceOf(package).isStepsOnly)
        return;
    const auto front = modules.find(module.name + '.' + std::string(lastPartOf(module.name)));
    if (modules.at(front).kind == Module::Kind::Source)
        process.import(front, reach);
}

std::unique_ptr<PythonProcess> skimPackage(Simulation& simulation, ModuleId package)
{
    auto& modules = simulation.modules();
    auto process = std::make_unique<PythonProcess>(simulation);
    importPackage(modules, *process, package, Reach::Surface);
    const auto fails = [](const Attempt& attempt) { return !attempt.load->failures.empty(); };
    // What the skim left out may be just what makes a load work.
    if ((!process->raised().empty() || std::ranges::any_of(process->attempts(), fails))
        && !modules.sourceOf(package).isStepsOnly) {
        process = std::make_unique<PythonProcess>(simulation);
        importPackage(modules, *process, package, Reach::Everything);
    }
    return process;
}

std::vector<RaisedPtr> raisedBehindFacade(Simulation& simulation, ModuleId package)
{
    constexpr std::size_t mostSteps = 3;
    auto& modules = simulation.modules();
    std::vector<RaisedPtr> all;
    if (modules.steps(package).size() > mostSteps)
        return all;
    for (const auto id : modules.sourcesIn(package)) {
        if (id == package || lastPartOf(modules.at(id).name).starts_with('_') || !modules.opensLibraries(id))
            continue;
        PythonProcess process(simulation);
        process.import(id);
        const auto certain = process.certainModules();
        std::ranges::copy_if(process.raised(), std::back_inserter(all),
                             [&](const RaisedPtr& raised) { return isCertain(raised->origin, certain); });
    }
    return all;
}

} // namespace ldscope
