#pragma once

#include "core/analysis/analysis.h"
#include "core/report/document.h"

namespace ldscope {

void addFinding(Document& document, const Finding& finding, int headingLevel);
Document findingDocument(const Finding& finding, std::string_view home);
Document checkDocument(const Analysis& analysis);

// "1 error, 2 warnings"; "no findings".
std::string countFindings(const std::vector<Finding>& findings);

} // namespace ldscope
