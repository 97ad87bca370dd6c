#pragma once

#include "core/analysis/analysis.h"
#include "core/report/document.h"

#include <QString>

namespace ldscope::gui {

// The whole target, as HTML: counts, what cannot be told and why, what was assumed, and the inventory.
QString overviewHtml(const AnalysisPtr& shownAnalysis, doc::Extent extent);

} // namespace ldscope::gui
