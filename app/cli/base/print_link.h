#pragma once

#include "app/cli/base/terminal.h"
#include "core/link/advice.h"

namespace ldscope::cli {

struct LinkPrinting {
    bool everything = false;
    bool extracted = false;           // the members that the proposal needs as files have been written
    std::vector<linking::UnitId> why; // members whose chains to show
    std::string workingDirectory;
};

void printLink(Terminal& terminal, const linking::Link& link, const linking::Advice& advice, const LinkPrinting& how);

} // namespace ldscope::cli
