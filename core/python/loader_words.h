#pragma once

#include <string_view>

// Finds the few files that are worth a closer reading, by their words alone. Every byte of source passes through here.
namespace ldscope::python {

bool mayLoadLibraries(std::string_view code);
bool maySteerImports(std::string_view code); // by a computed name, or by a change to sys.path and its like

} // namespace ldscope::python
