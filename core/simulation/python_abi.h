#pragma once

#include "core/binary/binary.h"

// The names by which CPython and its extension modules know each other.
namespace ldscope {

bool isPythonApi(std::string_view symbol); // without Mach-O's underscore
// The version in a name such as python311.dll or python313t.dll: "3.11", "3.13t". Empty for python3.dll.
std::string pythonOfDll(std::string_view name);

std::string_view lastPartOf(std::string_view module); // "_C" of "torch._C"
// The symbol that Python calls in an extension of that name, as the file stores it. Empty for a name that is
// not ASCII, whose symbol starts with PyInitU_.
std::string initFunctionOf(std::string_view module, Format format);
bool hasInitFunction(const Binary& binary, std::string_view module);

} // namespace ldscope
