#pragma once

#include "app/cli/terminal.h"

namespace ldscope::cli {

// With its evidence, aligned signatures and fix. Long lists are cut unless `everything` is set.
void printFinding(Terminal& terminal, const Finding& finding, bool everything = false);

} // namespace ldscope::cli
