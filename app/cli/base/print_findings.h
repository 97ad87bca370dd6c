#pragma once

#include "app/cli/base/terminal.h"

namespace ldscope::cli {

// With its evidence, aligned signatures and fix. Long lists are cut unless `everything` is set.
// `rows` are further labels and texts, which go under the summary.
void printFinding(Terminal& terminal, const Finding& finding, bool everything = false,
                  const std::vector<std::pair<std::string, std::string>>& rows = {});

} // namespace ldscope::cli
