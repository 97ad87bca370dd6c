#pragma once

#include "tests/support/workshop.h"

namespace ldscope::test {

// Builds Mach-O files from C source in a Workshop, with the toolchain's clang and ld64.lld. Each links a stand-in
// for /usr/lib/libSystem.B.dylib that offers malloc, free and puts. `flags` go to the linker; a library to link
// against is given by its path. The linker signs what it builds for arm64.
struct MachOBuilder {
    const Workshop& dir;
    std::string architecture = "arm64";
    std::string minimumOs = "12.0";
    std::string sdk = "14.0";
    std::string language = "c";

    // Its install name is @rpath/ and its file name, unless `flags` give one.
    std::string dylib(std::string_view name, std::string_view source, const Strings& flags = {}) const;
    // As Python extensions are linked: what no library provides is looked up in the process.
    std::string bundle(std::string_view name, std::string_view source, const Strings& flags = {}) const;
    std::string program(std::string_view name, std::string_view source, const Strings& flags = {}) const;
    std::string universal(std::string_view name, const Strings& slices) const;
    // Writes a .tbd file to link against, which saves building a library that is not meant to be there.
    std::string stub(std::string_view name, std::string_view installName, const Strings& symbols) const;
};

} // namespace ldscope::test
