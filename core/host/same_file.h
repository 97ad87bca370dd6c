#pragma once

#include <string>

namespace ldscope::host {

// Whether two paths name one file or folder, however they are spelled: many file systems ignore letter case, and a
// folder may be mounted twice. False if either is absent.
bool isSameFile(const std::string& one, const std::string& other);

} // namespace ldscope::host
