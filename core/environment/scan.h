#pragma once

#include "core/base/job.h"
#include "core/environment/environment.h"

namespace ldscope {

// Walks the scan roots, and fills Environment::files and ::unreadable.
void scanFiles(Environment& environment, const Job& job);

} // namespace ldscope
