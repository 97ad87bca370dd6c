#pragma once

#include "core/simulation/verdict_table.h"

namespace ldscope {

// What the import of each package has left behind.
struct ImportedPackages {
    std::map<ModuleId, std::vector<BinaryId>> binaries; // those to give a verdict, by their own package
    std::map<ModuleId, PythonProcess> processes;        // each with that package imported
    std::set<BinaryId> alternatives;                    // variants that their package does not take here
};

// Gives a verdict to each binary that no import has settled: first the extension modules, then programs, and last the
// libraries that nothing has loaded. `missing` is what the imports did not find.
void loadRemaining(Simulation& simulation, VerdictTable& verdicts, ImportedPackages& packages,
                   const std::vector<MissingModule>& missing);

} // namespace ldscope
