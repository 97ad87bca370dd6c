#pragma once

#include "core/fix/release_search.h"

namespace ldscope::fixing {

// A cure that no analysis can prove, since it builds something or changes the system.
struct Advice {
    std::string summary;
    Strings commands;
    std::vector<PackageChange> changes;
    Strings notes;
    Strings undo;
};

// The cures for a target's errors, one after another.
struct Steps {
    AnalysisPtr reached; // the target with all the changes that could be analysed
    Releases releases;
    Strings removed;
    std::vector<Package> held;
    bool isWhole = true; // whether all that the releases require is among them
    Strings doubts;
    std::vector<Advice> advice;
    Strings remaining; // the summaries of the errors that nothing cures

    bool isEmpty() const { return releases.empty() && removed.empty() && advice.empty(); }
    void add(const Solution& solution); // which was found for `reached`
};

// Nothing if no command can make these changes.
std::optional<Plan> planOf(const Steps& steps, const Analysis& target, const ReleaseStore& store);

// What takes `now` back to `before`, for changes that no plan foresaw.
Strings undoCommands(const Environment& before, const Environment& now, const std::vector<PackageChange>& changes);

// What is left for an error that no built release is proven to cure: a source release, or the finding's own commands.
std::vector<Advice> adviceFor(const Finding& error, const Analysis& analysis, const SearchContext& context);

} // namespace ldscope::fixing
