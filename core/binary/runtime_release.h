#pragma once

#include "core/binary/binary.h"

// Which release a copy of libstdc++ or glibc is, by the symbol versions that it defines.
namespace ldscope {

// The highest version that a file defines in a family such as "GLIBCXX_". Empty if it defines none.
std::string highestLabel(const Binary& library, std::string_view family);
// The GCC that a libstdc++ came from: "12", or "9.3 or 10".
std::string gccOfLibstdcxx(const Binary& libstdcxx);
// The release of a libc.so.6: "2.36". It is exact for a file named like libc-2.31.so; else it is the lowest
// that the labels allow, since some releases (2.37, 2.40) added none.
std::string glibcOf(const Binary& libc, std::string_view realPath = {});

} // namespace ldscope
