#pragma once

#include "app/cli/base/terminal.h"
#include "core/compare/comparison.h"

namespace ldscope::cli {

// Suspects and the repair first. Long lists are cut unless `everything` is set.
void printComparison(Terminal& terminal, const Comparison& comparison, bool everything);

} // namespace ldscope::cli
