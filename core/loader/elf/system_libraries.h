#pragma once

#include <string_view>

namespace ldscope {

struct SystemLibrary {
    bool core = false;      // from the C library or the compiler
    bool manylinux = false; // a wheel may count on it
    std::string_view debianPackage;
    std::string_view fedoraPackage;
    std::string_view archPackage;
};

// Null for a name that is not known as a Linux system's own.
const SystemLibrary* findSystemLibrary(std::string_view soname);

} // namespace ldscope
