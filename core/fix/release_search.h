#pragma once

#include "core/fix/trial.h"

namespace ldscope::fixing {

// A way to cure one error by changing packages.
struct Solution {
    Trial trial;
    AnalysisPtr after;           // null if a release was not fetched
    std::string doubt;           // why it is not proven; empty if it is
    std::vector<PackageId> held; // the other side, which stays
};

struct SearchContext {
    ReleaseStore& store;
    const FixOptions& options;
    const Job& job;
    std::function<void(JudgedRelease)> report;
};

// Best first, with the proven ones before the others. With `firstOnly` it stops at the first that is proven.
std::vector<Solution> searchReleases(const AnalysisPtr& analysis, const Finding& error, const SearchContext& context,
                                     bool firstOnly);

} // namespace ldscope::fixing
