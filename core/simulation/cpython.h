#pragma once

#include "core/loader/process.h"

// How CPython uses its platform's loader: what it brings into the process, how it asks for a file, and what it
// checks afterwards. See Python/dynload_shlib.c, dynload_win.c and importdl.c in its source.
namespace ldscope {

// The environment must outlive them.
std::shared_ptr<const Assumptions> pythonAssumptions(const Environment& environment);

// What `import module` asks of the loader, with sys.setdlopenflags at its default.
OpenRequest importRequest(const Environment& environment, std::string file, std::string_view module);
// What ctypes.CDLL(name) asks of it.
OpenRequest ctypesRequest(const Environment& environment, std::string name);

// Adds to an import's load the failures that Python raises itself, for a file that the loader accepts.
void checkImportedFile(Load& load, const Catalog& catalog, std::string_view module);
// The import of a file whose name is tagged for another Python. This one never finds it, so no loader is called.
Load importOfForeignTag(BinaryId file, const std::string& module);

} // namespace ldscope
