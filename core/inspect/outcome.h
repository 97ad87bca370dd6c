#pragma once

// TEMPORARY
#include "core/load_text/load_text.h"

namespace ldscope {
using Outcome = OutcomeText;
} // namespace ldscope
