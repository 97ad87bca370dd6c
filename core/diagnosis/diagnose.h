#pragma once

#include "core/simulation/judgement.h"

namespace ldscope {

// Runs every rule, and fills the analysis's findings and inventory.
void diagnose(Analysis& analysis, Simulation& simulation, const Judgement& judgement);

} // namespace ldscope
