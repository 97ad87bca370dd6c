#pragma once

#include "core/analysis/analysis.h"
#include "core/simulation/simulate.h"

namespace ldscope {

// Runs every rule, and fills the analysis's findings and inventory.
void diagnose(Analysis& analysis, Simulation& simulation, const SimulationResult& simulated);

} // namespace ldscope
