#pragma once

#include "core/facts/platform.h"
#include "core/python/program.h"
#include "core/source/source.h"

// What the evaluator needs from the layers above it: answers about the target, and a process to load things into.
namespace ldscope::python {

using Answer = std::optional<bool>; // empty where it is not known

// Something that evaluated code looked for or looked at. If the code then raises, the clues say why.
struct Clue {
    enum class Kind : std::uint8_t {
        Load,     // of the file or library `name`, which failed
        Import,   // of the module `name`, which failed
        Search,   // find_library(name), which found nothing
        File,     // `name` is a path or pattern that is named like a library, and is not there
        Version,  // the package `name` was found to have the version `detail`
        Variable, // the environment variable `name` was read, and taken to be unset
    };
    Kind kind = Kind::Load;
    std::string name;
    std::string detail;
    bool isGuess = false; // a version from metadata, where the code reads it from a native module
    bool operator==(const Clue&) const = default;
};

struct Exception {
    Strings types;            // its class, then the classes above it
    std::string message;      // with "…" for each part that is not known
    bool isExact = true;      // there is no such part
    bool isSure = true;       // false for a load or an import that something unseen may satisfy
    bool isExplicit = false;  // from a raise statement, not from a load or an import
    std::vector<Clue> causes; // the loads and imports that it came from, also through exceptions that it replaced

    static std::shared_ptr<const Exception> of(std::string_view builtinType, std::string message);
};
using ExceptionPtr = std::shared_ptr<const Exception>; // null where nothing is raised

struct ModuleInfo {
    enum class Kind : std::uint8_t {
        Absent,
        Unsure, // it has no file, but may come from a dependency that was not supplied, or be made by other code
        Standard,
        Present,
    };
    Kind kind = Kind::Absent;
    std::string file;
    Strings folders; // of a package
};

struct ListedFiles {
    Strings paths;       // relative to the site folder, if they are in it
    bool areAll = false; // of a large distribution, only the binaries are given
};

// The result of a look-up that the files may not settle.
struct Lookup {
    std::string found; // empty for nothing
    bool isSure = true;
};

// The target, as Python code would see it. No answer depends on a process.
class System {
public:
    virtual ~System() = default;

    const Source* source = nullptr;
    Platform platform;
    std::string pythonVersion; // empty if it is not known
    std::string executable;
    std::string prefix;
    std::string basePrefix;
    std::string workingDirectory;
    std::string home;
    bool isConda = false;
    Variables variables;
    Strings importPath;
    Strings sitePackages;
    Strings extensionSuffixes;

    virtual ModuleInfo findModule(std::string_view name) = 0;
    virtual const Program* programOf(std::string_view module) = 0; // null if there is no source
    // The path as the Source has it. It is unsure if the target's files do not show what is there.
    virtual Lookup locate(std::string_view path) = 0;
    virtual Lookup findLibrary(std::string_view name) = 0; // as ctypes.util does
    virtual Lookup versionOfDistribution(std::string_view name) = 0;
    virtual ListedFiles filesOfDistribution(std::string_view name) = 0;
    virtual std::string versionOfOwner(std::string_view module) = 0;
    virtual int comparePackageVersions(std::string_view left, std::string_view right) = 0;
};

// Where code asks for something.
struct Site {
    std::string_view code;                                         // the module whose text holds the call
    std::uint32_t codeLine = 0;                                    // and the line there
    std::vector<std::pair<std::string_view, std::uint32_t>> calls; // for a load: those two, for each call on the way
    std::uint32_t line = 0;                                        // in the module that is being imported
    bool guarded = false; // it may not be reached, or a try would swallow its failure
    bool unsure = false;  // the first of those two
    bool caught = false;  // a try in this module gets to see its failure
};

struct LoadCall {
    std::string name;
    bool global = false;
    bool lazy = false;
    bool asModule = false; // by importlib, so with the flags of sys.setdlopenflags
    // Windows: the flags of LoadLibraryEx, unless the code leaves them to ctypes; `anyFlags` if they are not known.
    std::optional<std::uint32_t> searchFlags;
    static constexpr std::uint32_t anyFlags = UINT32_MAX;
    std::string path; // PATH as the code has left it, with "…" for each part that is not known
};

// The process, for the run of one module.
class Effects {
public:
    virtual ~Effects() = default;

    // `mustExist` is false for b in `from a import b`.
    virtual ExceptionPtr import(std::string_view module, bool mustExist, const Site& site) = 0;
    virtual ExceptionPtr load(const LoadCall& call, const Site& site) = 0;
    virtual void addDllDirectory(const std::string& folder, const Site& site) = 0; // empty if it is not known
    virtual void setDlopenFlags(bool global, bool lazy) = 0;
    // Whether dlsym finds it in a library that `load` has opened, or with an empty name, in the process.
    virtual Answer hasSymbol(std::string_view library, std::string_view symbol) = 0;
    virtual Answer isImported(std::string_view module) = 0;
    virtual ExceptionPtr failureOf(std::string_view module) = 0; // of an earlier import
    // Whether System finds it only in folders that this process has not added to sys.path.
    virtual bool isOffPath(std::string_view module) = 0;

    // A folder for a package's __path__, or with an empty package for sys.path.
    virtual void addImportFolder(std::string_view package, const std::string& folder) = 0;
    virtual void addModule(std::string_view name) = 0; // to sys.modules
    // One of those changed in a way that is not known. `atTopLevel` if it was sys.path.
    virtual void hideImports(bool atTopLevel) = 0;

    // A call of the function `name` that was not followed. `isLoad` if it is known to load something, but not what.
    virtual void skipCall(std::string_view name, bool isLoad, const Site& site) = 0;
    // These failed, and then an alternative worked.
    virtual void setAside(std::span<const Clue> failures) = 0;
    // The module certainly fails with this exception.
    virtual void fail(const Exception& exception, std::span<const Clue> clues, const Site& site) = 0;
};

} // namespace ldscope::python
