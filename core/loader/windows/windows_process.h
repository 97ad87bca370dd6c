#pragma once

#include "core/loader/process.h"

namespace ldscope {

std::unique_ptr<Process> makeWindowsProcess(Catalog& catalog);

} // namespace ldscope
