#pragma once

#include "core/simulation/simulation.h"

namespace ldscope {

// Gives a Python that has just started the DLL folders that the modules named in .pth files add, as pywin32's does.
void addStartupFolders(Simulation& simulation, Process& process);

} // namespace ldscope
