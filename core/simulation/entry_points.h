#pragma once

#include "core/simulation/python_process.h"

// How users come into a package. That is mostly `import package`, but some have an __init__ that does next to nothing.
namespace ldscope {

// A package whose __init__ imports nothing is used through its module of the same name, if it has one.
void importPackage(Modules& modules, PythonProcess& process, ModuleId package, Reach reach);
// Imports a package that has no binaries, only as far as it takes to see whether it loads anything.
std::unique_ptr<PythonProcess> skimPackage(Simulation& simulation, ModuleId package);
// What the public modules of such a package raise, where they open libraries and its __init__ leaves them to the user.
std::vector<RaisedPtr> raisedBehindFacade(Simulation& simulation, ModuleId package);

} // namespace ldscope
