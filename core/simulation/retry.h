#pragma once

#include "core/simulation/simulate.h"

// Experiments: each repeats loads under other circumstances, in a process of its own, so that a rule can show that
// what it takes for the cause is the cause. None changes a verdict.
namespace ldscope {

struct RetryResult {
    LoadPtr load;            // of the group's file
    bool importsWork = true; // and nothing else that the imports always load fails
    bool cures() const { return load->failures.empty(); }
};

// Loads the group's file again, in a fresh interpreter that has made these imports.
RetryResult retryWithImports(Simulation& simulation, const FailureGroup& group, const std::vector<ModuleId>& imports);
// The copy that the loader would take if `winner` were not there, provided that the load then works; else None.
BinaryId copyThatWouldWork(Simulation& simulation, const FailureGroup& group, BinaryId winner);
// The first load that fails and that these imports always make, in a fresh interpreter.
std::optional<Attempt> firstFailureOf(Simulation& simulation, const std::vector<ModuleId>& imports);

} // namespace ldscope
