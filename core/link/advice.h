#pragma once

#include "core/diagnosis/finding.h"
#include "core/link/proposal.h"
#include "core/link/traces.h"

namespace ldscope::linking {

struct LinkOptions {
    Strings needs;            // names that must be registered when the program runs
    std::vector<UnitId> keep; // members to keep whatever they show
    std::string outDir;       // for extracted members, absolute; by default ldscope-members in the command's folder
};

// A member that may register a name.
struct Registrar {
    Trace trace;
    bool chosen = false; // it is dropped, and the evidence is good enough to keep it
    bool linked = false; // already, itself or as an extracted copy
};

struct NeededName {
    std::string name;
    std::vector<Registrar> candidates; // a member once, the best first

    bool isMet() const; // by a member that is linked or chosen
};

// What is wrong with a link, and what to run instead.
struct Advice {
    std::vector<NeededName> needs;
    std::vector<Registrar> listeners; // needed whatever the name: they pass registrations on to another registry
    Proposal proposal;
    // Where the command links archives whole: the same needs met without that.
    std::optional<Proposal> smaller;
    std::vector<Finding> findings; // worst first

    std::vector<Trace> chosen() const; // of the needs, and then of the listeners
};

Result<Advice> advise(const Link& link, const LinkOptions& options, const Job& job = {});
// From everything in `advice` but its findings. Worst first.
std::vector<Finding> diagnose(const Link& link, const Advice& advice, const Job& job);
Result<void> extractMembers(const Link& link, const Advice& advice); // for both of its proposals
// Whether the proposal differs from what the user gave.
bool changesCommand(const Link& link, const Proposal& proposal);
std::string commandLine(const Link& link, const Proposal& proposal); // quoted for the command's own shell

} // namespace ldscope::linking
