#pragma once

#include "core/loader/catalog.h"

// What a loader takes on trust, where the target's files cannot show it.
namespace ldscope {

// What is known of the program that opens the libraries. A loader asks this, and so needs to know nothing of Python.
// The base class describes a program of which nothing is known.
//
// A target may lack the program itself, as a set of wheels does. The process then starts with a stand-in, and what
// the program would have brought is assumed to be there.
class Assumptions {
public:
    virtual ~Assumptions() = default;

    // Whether the program is the only one to define symbols named like this. `symbol` has no Mach-O underscore.
    virtual bool isProgramApi(std::string_view /*symbol*/) const { return false; }
    // Whether the program links a system library that defines it, so that a file can use it without linking that.
    virtual bool programLinks(std::string_view /*symbol*/) const { return false; }
    // Whether the stand-in brings this library.
    virtual bool comesWithProgram(std::string_view /*library*/) const { return false; }
    // Whether it is part of some version of the program, so that no dependency can supply it.
    virtual bool isProgramLibrary(std::string_view /*library*/) const { return false; }
    // The system libraries that the stand-in starts with.
    virtual Strings standInLibraries() const { return {}; }

    // macOS: the path of the program that this one would replace itself with, if it is a launcher; else empty.
    virtual std::string launchedBy(std::string_view /*program*/) const { return {}; }
    // macOS: whether this is the library from which the program calls dlopen. Its LC_RPATHs then count.
    virtual bool callsDlopen(const Binary& /*library*/) const { return false; }

    // Windows: folders that are taken to be both on PATH and among the DLL directories.
    virtual Strings dllFolders() const { return {}; }
    // Windows: whether code may have put any folder of the target on PATH.
    virtual bool pathMayGrow() const { return false; }
};

bool listsFileNamed(const Strings& paths, std::string_view name); // in any folder, and ignoring case
// Whether a library that was not found could come with a dependency that was not supplied.
bool mayComeFromElsewhere(const Catalog& catalog, std::string_view name);
// "libgfortran-040039e1.so.5": renamed by auditwheel or delvewheel, so only its own wheel can have it.
bool hasHashedName(std::string_view name);

} // namespace ldscope
