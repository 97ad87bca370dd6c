#pragma once

#include "core/diagnosis/rule_context.h"

// Repeats a failed load under other circumstances, so that a rule can show that its cause is the cause.
namespace ldscope {

struct Retry {
    LoadPtr load;            // of the group's file
    bool importsWork = true; // and nothing else that the imports always load fails
    bool cures() const { return load->failures.empty(); }
};

Retry retryWithImports(const RuleContext& context, const FailureGroup& group, const std::vector<ModuleId>& imports);
// The copy that the loader would take if `winner` were not there, provided that the load then works; else None.
BinaryId copyThatWouldWork(const RuleContext& context, const FailureGroup& group, BinaryId winner);
// The first load that fails and that these imports always make, in a fresh interpreter.
std::optional<Attempt> firstFailureOf(const RuleContext& context, const std::vector<ModuleId>& imports);

} // namespace ldscope
