#pragma once

#include "core/diagnosis/finding.h"

namespace ldscope {

FindingKind kindOf(Cause cause); // as the catalogue has it

// What a rule concludes: a cause, and the facts and ids that go with it. It holds no sentence. wording.h makes a
// Finding of it, last of all.
struct Diagnosis {
    Cause cause{};
    // Tells this root cause from others of its kind, by names alone: no versions, and no path of the target's root.
    // Diagnoses of one kind and key are folded into one, and count as the same in two environments.
    std::string key;
    Facts facts;
    Severity severity = Severity::Error;
    Confidence confidence = Confidence::Confirmed;
    std::vector<BinaryId> binaries;  // the files that it breaks, the one at fault first
    std::vector<BinaryId> related;   // other files in the story: the library that won, the copy that would work
    Strings relatedPaths;            // likewise, for those that were never read as binaries
    std::vector<PackageId> packages; // the one at fault first; None and repeats are dropped later
    std::vector<FindingSymbol> symbols;
    // The failures that it explains. A rule that leaves this empty explains its whole group.
    std::vector<Failure> failures;
    // Files that the loader accepts, and whose import fails all the same.
    std::vector<BinaryId> failAfterLoading;

    // Some diagnoses bear on another, as a wheel's false tag does on the failure of its file. Where an earlier
    // diagnosis of one of `kinds` names one of this one's files, this one becomes its evidence, unless that has the
    // fact `about` already. Where there is none, this one is reported only if it `standsAlone`.
    struct Support {
        std::vector<FindingKind> kinds;
        std::string_view about;
        bool standsAlone = true;
    } supports;

    FindingKind kind() const { return kindOf(cause); }
};

} // namespace ldscope
