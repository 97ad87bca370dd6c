#pragma once

#include <array>
#include <string_view>

namespace ldscope {

// NumPy's C API is fetched at run time from a module that the header names, so no symbol shows which
// NumPy a file was built for. Headers from 2.0 on try numpy._core first; older ones know only numpy.core.
inline constexpr std::array<std::string_view, 6> knownMarkers{"_ARRAY_API",
                                                              "numpy.core.multiarray",
                                                              "numpy.core._multiarray_umath",
                                                              "numpy._core",
                                                              "module compiled against ABI version",
                                                              "numpy.core.multiarray failed to import"};

} // namespace ldscope
