#include "core/simulation/startup.h"

#include "core/base/paths.h"
#include "core/environment/import_path.h"

namespace ldscope {
namespace {

// Each with the name of its file.
std::vector<std::pair<std::string, std::string>> linesOfPathFiles(const Environment& environment)
{
    std::vector<std::pair<std::string, std::string>> all;
    for (const auto& folder : environment.sitePackages) {
        for (const auto& entry : environment.source->entries(folder)) {
            if (!entry.name.ends_with(".pth") || entry.name.starts_with('.'))
                continue;
            const auto text = environment.source->readText(joinPath(folder, entry.name)).value_or("");
            for (const auto line : lines(text))
                all.emplace_back(entry.name, line);
        }
    }
    return all;
}

} // namespace

void addStartupFolders(Simulation& simulation, Process& process)
{
    if (simulation.environment().platform.os != Os::Windows)
        return;
    for (const auto& [pathFile, line] : linesOfPathFiles(simulation.environment())) {
        const auto name = startupImportOf(line);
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

Strings pathFilesThatEditSysPath(const Environment& environment)
{
    Strings files;
    for (const auto& [file, line] : linesOfPathFiles(environment))
        if (line.starts_with("import ") && line.contains("sys.path."))
            addUnique(files, file);
    return files;
}

} // namespace ldscope
