#pragma once

#include "core/fix/fix.h"

// The one place where ldscope changes what it inspects.
namespace ldscope {

struct Applied {
    std::string snapshot;               // the path of the state before
    Strings ran;                        // the commands that worked
    std::string failure;                // why the next one did not; empty if all ran
    Strings notRun;                     // that one, and those after it
    Strings forOwnShell;                // these set variables, which no program can do for the shell that started it
    std::vector<PackageChange> changes; // as the files show them afterwards
    Strings undo;                       // the plan's, or where it changed more than it said, made from `changes`
    AnalysisPtr after;                  // null if the target can no longer be read
    std::string unreadable;             // then, why
};

// Why no plan can be run for this target from here. Empty if one can.
std::string whyNotApplicable(const Analysis& analysis);

// Saves a snapshot, runs the plan's commands, and analyses the target again. `takeLine` gets each command and what it
// prints, without credentials. It fails only if nothing has been changed. A request to stop is heeded between commands,
// since an installer that is killed leaves a package half replaced.
Result<Applied> applyPlan(const Analysis& analysis, const Plan& plan,
                          const std::function<void(const std::string&)>& takeLine, const Job& job = {});

} // namespace ldscope
