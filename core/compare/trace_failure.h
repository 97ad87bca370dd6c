#pragma once

#include "core/compare/suspect_ranking.h"

namespace ldscope {

// Adds the changes that explain one failure of `finding`.
//
// The failure is held against the load of the requester's twin on the good side. If the twin did not ask for the
// missing thing, the requester is what changed. If it did, the good side shows which file provided it, and the cause is
// whatever became of that provider.
void traceFailure(const Comparison& comparison, const Finding& finding, const Failure& failure,
                  SuspectRanking& ranking);

} // namespace ldscope
