#pragma once

#include "core/compare/comparison.h"
#include "core/report/document.h"

namespace ldscope::doc {

// The suspects and the repair, the findings, and then all that differs.
Document diffDocument(const Comparison& comparison, Extent extent);

// One part of a comparison at a time, for the explorer.
Block suspectCard(const Comparison& comparison, const Suspect& suspect, Extent extent);
Block silentChangeCard(const Comparison& comparison, const SilentChange& change, Extent extent);
Block diffSummaryCard(const Comparison& comparison, Extent extent);

} // namespace ldscope::doc
