#include "core/simulation/startup.h"

#include "core/base/paths.h"
#include "core/environment/import_path.h"

namespace ldscope {
namespace {

Strings startupImports(Simulation& simulation)
{
    const auto& environment = simulation.environment();
    Strings modules;
    for (const auto& folder : environment.sitePackages) {
        for (const auto& entry : environment.source->entries(folder)) {
            if (!entry.name.ends_with(".pth") || entry.name.starts_with('.'))
                continue;
            const auto text = environment.source->readText(joinPath(folder, entry.name)).value_or("");
            for (const auto line : lines(text))
                if (const auto module = startupImportOf(line); !module.empty())
                    modules.emplace_back(module);
        }
    }
    return modules;
}

} // namespace

void addStartupFolders(Simulation& simulation, Process& process)
{
    if (simulation.environment().platform.os != Os::Windows)
        return;
    for (const auto& name : startupImports(simulation)) {
        const auto id = simulation.modules().find(name);
        const auto& file = simulation.modules().at(id).file;
        for (const auto& step : simulation.modules().steps(id))
            if (step.kind == PythonStep::Kind::AddDllDirectory)
                for (const auto& folder : simulation.namedFiles().folders(step, joinPath(parentPath(file), name), file))
                    process.addDllDirectory(folder);
    }
}

} // namespace ldscope
