#pragma once

#include "core/diagnosis/rule_context.h"

namespace ldscope {

// Who gets to explain a failure first.
enum class Precedence : std::uint8_t {
    WrongLibc, // its symptom is a library that is missing or seems corrupt
    UnusableFile,
    NotAsInstalled,
    Runtime,  // an old system library, another Python, another accelerator
    Order,    // the right copy exists, and the process does not get it
    Specific, // a cause that the symbols or the search show
    Fallback,
};

// A file core/diagnosis/rules/some_name_rule.cpp defines `Rule someNameRule()`, with either or both functions.
struct Rule {
    Precedence precedence = Precedence::Specific;

    // Names the cause of an group, or passes. A rule that accounts for only some of the failures takes
    // them out with `take`, and later rules see the rest. The finding needs a kind, a summary and a cause.
    // The loader's message and the broken files are filled in, and a file that nothing loads never gets more
    // than a warning.
    std::optional<Finding> (*explain)(RuleContext&, FailureGroup&) = nullptr;

    // Looks for what no failed load shows, and reports it through RuleContext::add. Runs after all `explain`s.
    void (*survey)(RuleContext&) = nullptr;
};

// Moves the failures that match out of the group.
std::vector<Failure> take(FailureGroup& group, const std::function<bool(const Failure&)>& matches);

} // namespace ldscope
