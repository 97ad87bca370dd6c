#pragma once

#include "core/loader/catalog.h"

namespace ldscope::dyld {

// Who asks for a library.
struct Asker {
    std::vector<BinaryId> chain; // the file that asks, those through which it is being loaded, then the program
    BinaryId program = BinaryId::None;
    bool isDlopen = false;
};

// The paths that dyld would try for `name`, in order, each still marked absent.
std::vector<Candidate> pathsToTry(const Catalog& catalog, std::string_view name, const Asker& asker);

// A DYLD_ variable's entries. Programs under System Integrity Protection never see them.
Strings variableList(const Catalog& catalog, BinaryId program, std::string_view name);

} // namespace ldscope::dyld
