#pragma once

#include "tests/support/workshop.h"

namespace ldscope::test {

struct PeImports {
    std::string dll;
    Strings names; // "#7" imports by ordinal
    bool delayed = false;
};

struct PeFile {
    Strings exports; // lines of a .def file: "f", "g @7 NONAME", "h = other.h", "table DATA"
    std::vector<PeImports> imports;
    Machine machine = Machine::X86_64;
    std::string fileVersion; // "14,29,0,0"
    std::string linkerVersion = "14.0";
    std::string text; // a string constant
};

// Links a DLL or, if `name` ends in .exe, a program. Every function returns 0.
std::string buildPe(const Workshop& dir, std::string_view name, const PeFile& file);
// python.exe, python311.dll, python3.dll and an empty Lib/site-packages.
void buildWindowsPython(const Workshop& dir, const std::string& prefix);

} // namespace ldscope::test
