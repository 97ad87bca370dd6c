#pragma once

#include "core/compare/comparison.h"

namespace ldscope {

// How surely a change explains a finding.
enum class Weight : std::uint8_t {
    Near = 5,      // it changed, and it is in the process that fails
    Involved = 30, // the finding names it
    AtFault = 50,  // the finding names it first
    Likely = 80,   // it is on the way from the good side's load to the failure
    Certain = 100, // the good side's load shows that this is what was different
};

// Collects accusations, and ranks those accused. One that is no change is dropped.
class Lineup {
public:
    explicit Lineup(const Comparison& comparison);

    void beginFinding(std::size_t finding); // what follows is about this one of Comparison::newFindings

    // Each chain starts with the change itself, and goes on with `effects`.
    // A file stands for the package that brought the change, if one did.
    void accuseFile(std::size_t file, Weight weight, const Strings& effects);
    void accusePackage(std::size_t package, Weight weight, const Strings& effects, std::size_t file = noPair);
    void accuseSetting(std::size_t setting, Weight weight, const Strings& effects);
    // A library that is another copy only because of a variable.
    void accuseCopy(std::size_t goodFile, std::size_t brokenFile, std::size_t setting, const Strings& effects);

    std::vector<Suspect> ranked() &&;

private:
    struct Entry {
        Suspect suspect;
        int score = 0;
    };
    void add(Suspect suspect, Weight weight, const Strings& effects);
    std::size_t packageBehind(const FilePair& file) const;

    const Comparison& m_comparison;
    std::size_t m_finding = 0;
    std::vector<Entry> m_entries;
};

} // namespace ldscope
