#pragma once

#include "core/link/advice.h"
#include "core/report/document.h"

namespace ldscope::doc {

struct LinkLayout {
    Extent extent;
    std::vector<linking::UnitId> why; // members whose chains to show
    std::string workingDirectory;     // the reader's; empty if the reader is in no shell
    std::string howToExtract;         // a sentence; empty once the members that are needed as files have been written
};

Document linkDocument(const linking::Link& link, const linking::Advice& advice, const LinkLayout& layout);

// Its parts, for the explorer, which shows the long lists in tables of its own.
Block linkVerdict(const linking::Link& link, const linking::Advice& advice, Extent extent); // each finding in a line
Block linkAdvice(const linking::Link& link, const linking::Advice& advice, const LinkLayout& layout);
Block memberDetails(const linking::Link& link, linking::UnitId id, Extent extent);

} // namespace ldscope::doc
