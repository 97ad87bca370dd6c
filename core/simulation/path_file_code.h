#pragma once

#include "core/environment/target.h"

// The code in .pth files, which is a line of such a file or the module that a line imports. It is evaluated for the
// folders that it certainly adds to sys.path when Python starts.
namespace ldscope {

// As readEnvironment, with those folders.
Result<Environment> readStartedEnvironment(Target target, const Job& job = {});
// The names of the .pth files whose code may change sys.path, whether or not it could be followed.
Strings pathFilesThatEditSysPath(const Environment& environment);

} // namespace ldscope
