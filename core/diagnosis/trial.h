#pragma once

#include "core/diagnosis/inquiry.h"

// Repeats a failed load under other circumstances, so that a rule can show that its cause is the cause.
namespace ldscope {

struct Trial {
    LoadPtr load;            // of the incident's file
    bool importsWork = true; // and nothing else that the imports always load fails
    bool cures() const { return load->failures.empty(); }
};

Trial retryWithImports(const Inquiry& inquiry, const Incident& incident, const std::vector<ModuleId>& imports);
// The copy that the loader would take if `winner` were not there, provided that the load then works; else None.
BinaryId copyThatWouldWork(const Inquiry& inquiry, const Incident& incident, BinaryId winner);
// The first load that fails and that these imports always make, in a fresh interpreter.
std::optional<Attempt> firstFailureOf(const Inquiry& inquiry, const std::vector<ModuleId>& imports);

} // namespace ldscope
