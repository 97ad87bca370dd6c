#pragma once

#include "core/loader/process.h"

namespace ldscope {

// macOS's loader, as of macOS 12 and later.
std::unique_ptr<Process> makeDyldProcess(Catalog& catalog);

} // namespace ldscope
