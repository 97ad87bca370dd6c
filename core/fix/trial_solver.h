#pragma once

#include "core/fix/release_search.h"

namespace ldscope::fixing {

// Which packages a trial may change beside its candidate.
struct Limits {
    std::function<bool(PackageId)> isHeld;
    bool mayAsk = true; // before a large download
};

struct Outcome {
    enum class Kind : std::uint8_t {
        Fits,
        Fails,       // the error remains, and changing other packages will not help
        Conflicts,   // a requirement cannot be met
        NeedsNewer,  // the same, and it is the candidate's: a held package is too old for it
        NeedsOlder,  // or too new
        BreaksOther, // the error is gone, and there is a new one
        Unknown,
        NotFetched, // a download is too large
    };
    Kind kind = Kind::Unknown;
    std::string reason;
    Trial trial;
    AnalysisPtr after;
    Strings blamed; // as in Judgement
};

// Completes a trial and judges it. A candidate may need other packages to move with it: those that it requires, those
// that require it, and those whose binaries it breaks. Each gets the nearest release that works, depth first.
class TrialSolver {
public:
    TrialSolver(AnalysisPtr before, const Finding& error, const SearchContext& context);

    // `wanted` are further requirements to meet.
    Outcome solve(const Trial& trial, const Limits& limits, const std::vector<Requirement>& wanted = {});
    // Whether metadata that is at hand rules this candidate out, so that it need not be fetched.
    bool isRuledOut(const Release& candidate, const Limits& limits) const;

private:
    Outcome step(Trial trial);
    std::optional<Outcome> conflictIn(const Trial& trial, const std::vector<Unmet>& unmet, const Limits& limits) const;
    Outcome meet(const Trial& trial, const Unmet& unmet);
    Outcome follow(const Trial& trial, Releases followers, Outcome otherwise);
    Outcome analyse(const Trial& trial, bool mayFollow);
    Releases releasesOf(const std::string& name, bool conda, const std::string& range);

    AnalysisPtr m_before;
    const Environment& m_environment;
    const Finding& m_error;
    const SearchContext& m_context;
    Limits m_limits;
    std::vector<Requirement> m_wanted;
    Strings m_doneWithout; // requirements that were absent before, and could not be added
    int m_stepsLeft = 0;
    int m_analysesLeft = 0;
    StringMap<Outcome> m_failed; // by the releases of the trial
};

} // namespace ldscope::fixing
