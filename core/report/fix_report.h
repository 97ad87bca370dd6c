#pragma once

#include "core/fix/apply.h"
#include "core/report/document.h"
#include "core/report/json.h"

namespace ldscope {

// With `applied`, the findings are those that are left.
Json fixReport(const Fixes& fixes, const Applied* applied = nullptr);

namespace doc {

Document fixDocument(const Fixes& fixes);
Block searchIntroduction(const Analysis& analysis); // the errors, and what a search would do about them
Block planCard(const Plan& plan, std::size_t index);
// Why the search is incomplete, and what to do about errors that have no plan.
Block searchRemarks(const Fixes& fixes);
Block appliedSection(const Applied& applied);

std::vector<JudgedRelease> inTableOrder(std::vector<JudgedRelease> candidates); // by package, newest first

} // namespace doc
} // namespace ldscope
