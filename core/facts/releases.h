#pragma once

#include "core/base/text.h"

// Which release of GCC, glibc or CPython a version label, a symbol or a library belongs to. The tables are in
// resources/facts. What they do not hold gives an empty answer, never a guess.
namespace ldscope {

// What follows the family's prefix, if that is a plain version number: "3.4.29" for GLIBCXX_3.4.29.
std::string_view numberInLabel(std::string_view label, std::string_view family);
// Every GCC whose highest label this is. Some releases added no label: "9.3 or 10".
std::string gccsForLabel(std::string_view label);
// The first GCC whose runtime defines a GLIBCXX_, CXXABI_ or GCC_ label: "11" for CXXABI_1.3.13, "13.2".
std::string gccForLabel(std::string_view label);
// The label under which libstdc++ first exported a symbol. Empty for one that is older than GCC 5.
std::string_view libstdcxxLabelOf(std::string_view symbol);

// "2.28" for GLIBC_2.28, and "2.36" for GLIBC_ABI_DT_RELR.
std::string glibcForLabel(std::string_view label);
// The first glibc that exports a symbol. Empty for one that glibc 2.5 had already.
std::string_view glibcOfSymbol(std::string_view symbol);
// The oldest release of each common distribution with at least that glibc: "Debian 10", "Ubuntu 20.04".
Strings distributionsWithGlibc(std::string_view version);

// The minor versions of CPython 3 that export a C API symbol on Linux.
struct PythonExports {
    static constexpr int oldestKnown = 6;
    static int newestKnown();

    std::vector<int> minors; // ascending; empty for a symbol that no known version has

    bool has(int minor) const;
    std::string text() const; // "3.9 and later", "up to 3.12", "3.8 to 3.10"
};
PythonExports pythonsExporting(std::string_view symbol);

} // namespace ldscope
