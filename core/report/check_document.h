#pragma once

#include "core/analysis/analysis.h"
#include "core/report/document.h"

namespace ldscope::doc {

// With `beyondBaseline`, it shows those findings in place of the analysis's own.
Document checkDocument(const Analysis& analysis, Extent extent, const std::vector<Finding>* beyondBaseline = nullptr);

std::string targetInBrief(const Environment& environment); // "venv, Python 3.11.2, Linux x86_64, glibc 2.36"

} // namespace ldscope::doc
