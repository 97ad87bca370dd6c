#pragma once

#include "core/analysis/analysis.h"

namespace ldscope::cli {

// It is never freed: the process is about to end, and taking an analysis apart is a thirtieth of its time.
inline AnalysisPtr keepUntilExit(AnalysisPtr analysis)
{
    static auto* const kept = new std::vector<AnalysisPtr>;
    return kept->emplace_back(std::move(analysis));
}

} // namespace ldscope::cli
