#pragma once

#include "core/diagnosis/reported_failure.h"
#include "core/explain/log_text.h"

namespace ldscope {

// From paths, pip's and conda's listings, and the report of PyTorch's collect_env.
ReportedMachine readMachine(const std::vector<LogLine>& lines, const Job& job = {});
Strings describe(const ReportedMachine& machine); // "Python 3.9", "torch 1.11.0"

} // namespace ldscope
