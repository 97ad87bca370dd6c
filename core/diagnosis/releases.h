#pragma once

#include "core/binary/binary.h"

// Which release of GCC, glibc or CPython a version label, a symbol or a library belongs to. The tables are in
// resources/facts. What they do not hold gives an empty answer, never a guess.
namespace ldscope {

// The first GCC whose runtime defines a GLIBCXX_, CXXABI_ or GCC_ label: "11" for CXXABI_1.3.13, "13.2".
std::string gccForLabel(std::string_view label);
// The label under which libstdc++ first exported a symbol. Empty for one that is older than GCC 5.
std::string_view libstdcxxLabelOf(std::string_view symbol);
// The highest version that a file defines in a family such as "GLIBCXX_". Empty if it defines none.
std::string highestLabel(const Binary& library, std::string_view family);
// The GCC that a libstdc++ came from: "12". Some releases added no label: "9.3 or 10".
std::string gccOfLibstdcxx(const Binary& libstdcxx);

// The release of a libc.so.6: "2.36". It is exact for a file named like libc-2.31.so; else it is the lowest
// that the labels allow, since some releases (2.37, 2.40) added none.
std::string glibcOf(const Binary& libc, std::string_view realPath = {});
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
