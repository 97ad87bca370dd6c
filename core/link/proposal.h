#pragma once

#include "core/link/link.h"

#include <set>

namespace ldscope::linking {

struct Kept {
    UnitId unit = none;
    std::string symbol; // that -u names to pull it in; empty when it has no symbol of its own
    std::string file;   // or else where it is to be extracted
};

// The user's command, changed so that it links the wanted members and no longer depends on the order of archives.
struct Proposal {
    std::vector<Kept> keep;
    Strings command; // runs in LinkCommand::directory
    Strings cmake;   // the same change, as lines for CMakeLists.txt
    bool regroups = false;
    LinkOutcome outcome; // of the new command

    bool extracts() const;
};

// The plan of a link with no archive taken whole.
Plan withoutWhole(Plan plan);
// With `narrow`, the command also loses --whole-archive and its like. `outDir` is absolute.
Proposal propose(const Link& link, const std::set<UnitId>& wanted, bool narrow, const std::string& outDir,
                 const Job& job);
// Copies the members that the proposal needs as files out of their archives, which stay as they are.
Result<void> extractMembers(const Link& link, const Proposal& proposal);

} // namespace ldscope::linking
