#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// How surely a change explains a finding, the weakest first.
enum class Weight : std::uint8_t {
    Nearby,   // it is in the process that fails
    Involved, // the finding names it
    AtFault,  // the finding names it first
    Likely,   // it is on the way from the good side's load to the failure
    Certain,  // the good side's load shows that this is what was different
};

// Collects the reasons to suspect each change, and ranks the changes by their best reason. Adding something that did
// not change, or noPair, does nothing, so callers need not check.
class SuspectRanking {
public:
    explicit SuspectRanking(const Comparison& comparison)
        : m_comparison(comparison)
    {
    }

    // What follows is about this one of Comparison::newFindings.
    void beginFinding(std::size_t finding) { m_finding = finding; }

    // Each chain starts with the change itself, and goes on with `effects`.
    // A file stands for the package that brought the change, if one did.
    void addFileSuspect(std::size_t file, Weight weight, const Strings& effects);
    void addPackageSuspect(std::size_t package, Weight weight, const Strings& effects, std::size_t file = noPair);
    void addPropertySuspect(std::size_t property, Weight weight, const Strings& effects);
    // A library that is another copy only because of a variable.
    void addCopySuspect(std::size_t goodFile, std::size_t brokenFile, std::size_t property, const Strings& effects);

    std::vector<Suspect> ranked() &&;

private:
    struct Score {
        bool isOfError = false; // any cause of an error outranks every cause of a warning
        Weight weight = Weight::Nearby;
        auto operator<=>(const Score&) const = default;
    };
    struct Entry {
        Suspect suspect; // with the chain of its best reason
        Score score;
    };
    void add(Suspect suspect, Weight weight, const Strings& effects);
    std::size_t packageBehind(const FilePair& file) const;

    const Comparison& m_comparison;
    std::size_t m_finding = 0;
    std::vector<Entry> m_entries;
};

// Adds the changes that explain one failure of `finding`.
//
// The failure is held against the load of the requester's twin on the good side. If the twin did not ask for the
// missing thing, the requester is what changed. If it did, the good side shows which file provided it, and the cause is
// whatever became of that provider.
void traceFailure(const Comparison& comparison, const Finding& finding, const Failure& failure,
                  SuspectRanking& ranking);

} // namespace ldscope
