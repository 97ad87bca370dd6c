#pragma once

#include "core/compare/comparison.h"
#include "core/report/json.h"

namespace ldscope {

Json diffReport(const Comparison& comparison, const Job& job = {});

} // namespace ldscope
