#pragma once

#include "core/base/text.h"

// Names as real compilers spell them.
namespace ldscope::test {

// For each C++ source, the global symbols that Clang defines for it on that target.
std::vector<Strings> compiledNames(const std::string& triple, const Strings& sources);
// By nm, from a file in a reference environment's site-packages. Empty if that has not been downloaded.
Strings torchNames(const std::string& environment, const std::string& file, const std::string& nmFilter);

} // namespace ldscope::test
