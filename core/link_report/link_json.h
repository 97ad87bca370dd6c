#pragma once

#include "core/link/advice.h"
#include "core/report/json.h"

namespace ldscope::linking {

Json linkReport(const Link& link, const Advice& advice);

} // namespace ldscope::linking
