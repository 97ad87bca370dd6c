#pragma once

#include "app/cli/base/command.h"

namespace ldscope::cli {

std::vector<Command> allCommands(); // in the order of the help and the manual

} // namespace ldscope::cli
