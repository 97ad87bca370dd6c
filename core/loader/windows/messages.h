#pragma once

#include "core/loader/process.h"

namespace ldscope {

// What Windows shows when a program cannot start. `requester` is the path of the file that asked, if any.
std::string startMessage(const Failure& failure, std::string_view requester);
// What Python raises, from an import or from ctypes. It never names the DLL that is at fault.
std::string pythonMessage(const Failure& failure, const OpenRequest& request, bool beforePython38);

} // namespace ldscope
