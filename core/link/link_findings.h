#pragma once

#include "core/link/advice.h"

namespace ldscope::linking {

// From everything in `advice` but its findings. Worst first.
std::vector<Finding> diagnose(const Link& link, const Advice& advice, const Job& job);

} // namespace ldscope::linking
