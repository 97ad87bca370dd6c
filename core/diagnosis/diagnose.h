#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/reported_failure.h"
#include "core/environment/target.h"
#include "core/simulation/simulate.h"

// Turns failures into findings, whichever witness saw them. There are three steps, and only the last makes text:
//
// 1. The rules of rules.cpp are asked in order. The first that recognises a failure returns a Diagnosis: a Cause, with
//    ids and typed facts. A rule sees the diagnoses before its own, and can change neither them nor a verdict.
// 2. Diagnoses of one root cause are folded into one, however many files it breaks.
// 3. wording.h takes the cause's entry in the catalogue, resources/causes, and fills in the facts.
namespace ldscope {

struct Conclusions {
    std::vector<Finding> findings; // worst first
    // Things worth knowing that are no finding, such as the CUDA inventory: a title and its lines.
    std::vector<std::pair<std::string, Strings>> inventory;
    std::map<BinaryId, std::string> failAfterLoading; // with the reason; their verdicts have to follow
};

Conclusions diagnose(Simulation& simulation, const SimulationResult& simulated, const Request& request);

// Nothing for a failure that has no native cause, such as a missing module of plain Python.
std::optional<Diagnosis> diagnose(const ReportedFailure& failure, const ReportedMachine& machine = {});
// What a report of a machine shows by itself. The fact "line" of each says where.
std::vector<Diagnosis> diagnose(const ReportedMachine& machine, bool buildFailed);

} // namespace ldscope
