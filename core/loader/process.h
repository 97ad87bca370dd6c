#pragma once

#include "core/loader/catalog.h"

namespace ldscope {

struct OpenRequest {
    std::string name; // a path, or a name to search for
    bool global = false;
    bool lazy = false;
    std::string module; // set when Python imports it; Windows' message names it
    // A real failed load unloads what it added. Kept instead, those files pass their failure on to whatever
    // needs them later, which otherwise would report a second, false cause.
    bool keepOnFailure = false;
};

// One simulated process: a platform's loader and what it holds. Copies are cheap, and share their objects.
class Process {
public:
    virtual ~Process() = default;
    virtual std::unique_ptr<Process> clone() const = 0;

    // Starts a program, and keeps its files even if it fails. With BinaryId::None, starts a stand-in for an
    // interpreter that is not in the target, whose C API and system libraries are assumed.
    virtual Load start(BinaryId program) = 0;
    virtual Load open(const OpenRequest& request) = 0;
    // os.add_dll_directory, which only Windows has.
    virtual void addDllDirectory(const std::string& /*folder*/) {}
};

// An empty process with the loader of the catalog's platform.
std::unique_ptr<Process> makeProcess(Catalog& catalog);

} // namespace ldscope
