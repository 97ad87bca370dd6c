#include "core/simulation/startup.h"

#include "core/base/paths.h"
#include "core/environment/import_path.h"

namespace ldscope {

void addStartupFolders(Simulation& simulation, Process& process)
{
    if (simulation.environment().platform.os != Os::Windows)
        return;
    for (const auto& line : simulation.environment().startupCode) {
        const auto name = startupImportOf(line.code);
        if (name.empty())
            continue;
        const auto id = simulation.modules().find(name);
        const auto& file = simulation.modules().at(id).file;
        for (const auto& step : simulation.modules().steps(id))
            if (step.kind == PythonStep::Kind::AddDllDirectory)
                for (const auto& folder : simulation.namedFiles().folders(step, joinPath(parentPath(file), name), file))
                    process.addDllDirectory(folder);
    }
}

} // namespace ldscope
