#pragma once

#include "core/compare/comparison.h"
#include "core/report/document.h"
#include "core/report/json.h"

namespace ldscope {

Json diffReport(const Comparison& comparison, const Job& job = {});
Document diffDocument(const Comparison& comparison); // for toMarkdown and toHtml

} // namespace ldscope
