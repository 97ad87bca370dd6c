#pragma once

#include "core/base/job.h"
#include "core/simulation/scans.h"

#include <deque>
#include <future>
#include <set>

namespace ldscope {

enum class ModuleId : std::uint32_t { None = UINT32_MAX };

// Modules are numbered without gaps, so a bit for each is enough.
class ModuleSet {
public:
    bool contains(ModuleId id) const { return indexOf(id) < m_bits.size() && m_bits[indexOf(id)]; }
    bool insert(ModuleId id); // returns whether it is new
    static std::size_t indexOf(ModuleId id) { return id == ModuleId::None ? 0 : static_cast<std::size_t>(id) + 1; }

private:
    std::vector<bool> m_bits;
};

// What Python's import system would find under a name.
struct Module {
    enum class Kind : std::uint8_t {
        Absent,
        Builtin, // has no file: compiled into Python, or made by the module above it
        Source,
        Package,
        Namespace,
        Extension,
    };
    struct Imported {
        ModuleId module;
        bool certain; // false for `from a import b`, where b may be any attribute of a
    };
    struct StepIndex {
        StringMap<std::vector<std::uint32_t>> byFunction;
        std::vector<std::uint32_t> imports;
    };

    std::string name;
    Kind kind = Kind::Absent;
    ModuleId parent = ModuleId::None;
    ModuleId top = ModuleId::None;
    std::string file; // as Python opens it; a package's __init__
    Strings folders;  // where its submodules are
    bool native = false;
    bool standard = false; // part of the standard library

    const PythonFile* source = nullptr;                         // until it is scanned
    python::ProgramPtr program;                                 // from the scan, or parsed later
    std::vector<std::optional<std::vector<Imported>>> imported; // by step, resolved on first use
    std::optional<StepIndex> stepIndex;                         // likewise
    int surfaceDepth = 0;                                       // of a top-level module, once it has been asked for
    bool lookedForProgram = false;
    std::optional<bool> isEvaluated;
    python::Names loaders;                 // the functions, its own or imported, whose calls its evaluation follows
    std::set<std::uint32_t> followedLoads; // the lines whose loads an evaluation has made
};

// How far an import is followed.
enum class Reach : std::uint8_t {
    Everything,
    Surface, // the package's own first modules: enough for one that has no binaries
};

// Finds modules as Python does, and reads each file once. For one thread at a time.
class Modules {
public:
    explicit Modules(const Environment& environment);

    ModuleId find(std::string_view name);
    const Module& at(ModuleId id) const { return m_modules[static_cast<std::size_t>(id)]; }
    const PythonFile& sourceOf(ModuleId id); // scanned on first use
    const std::vector<PythonStep>& steps(ModuleId id) { return sourceOf(id).facts.steps; }
    // The numbers of the steps in one of its functions, or with no name, of those outside all functions.
    std::span<const std::uint32_t> stepsIn(ModuleId id, std::string_view function);
    std::span<const std::uint32_t> importSteps(ModuleId id) { return stepIndexOf(id).imports; }
    const std::vector<Module::Imported>& importedBy(ModuleId id, std::size_t step);
    // Whether `name`, in `from package import name`, may be a module. Most such names are classes and functions.
    bool mayBeSubmodule(ModuleId package, std::string_view name, ModuleId importer);
    int surfaceDepth(ModuleId module); // how many imports deep Reach::Surface goes
    // A change to a package's __path__, or with None to sys.path. It can only make a module appear that was absent.
    void addFolder(ModuleId package, const std::string& folder);
    // Whether only folders that other processes have added to sys.path hold it. `added` are this process's own.
    bool isOnlyOnOthersPath(ModuleId module, const Strings& added) const;
    // The file as a program, whatever an import of its name would find. `name` is that name, if it has one.
    ModuleId script(const std::string& path, std::string_view name);

    const python::Program* programOf(ModuleId id); // parsed on first use; null if there is no source
    bool opensLibraries(ModuleId id);
    // Whether its own statements decide what is loaded, so that replaying its steps will not do.
    bool needsEvaluation(ModuleId id);
    void noteFollowedLoad(ModuleId id, std::uint32_t line) { edit(id).followedLoads.insert(line); }
    StringMap<PythonFile> parsedFiles() const; // by real path

    // Scans, on all cores, the files that importing these would run.
    void prefetch(const std::vector<ModuleId>& roots, Reach reach, const Job& job, std::size_t spareCores = 0);
    // The same in the background, for the packages that have libraries by the look of their files, and then for the
    // first modules of every other. With a focus, only for that file's package. Wait for it before the environment
    // changes.
    [[nodiscard]] std::future<void> readAhead(const std::stop_token& stop) const;

    // The name that a file would be imported by, if its place and name allow one. It may still be shadowed.
    std::string nameOfFile(std::string_view path) const;
    std::string namesOf(const std::vector<ModuleId>& modules) const; // "a, b"
    std::vector<ModuleId> topLevel();                                // all but the standard library's
    std::vector<ModuleId> sourcesIn(ModuleId package); // the package itself, and its direct Python modules
    Strings filesNamedLike(ModuleId module);           // "_C.pyi" and "_C.cpython-39-darwin.so" for _C
    bool isExtensionSuffix(std::string_view suffix) const;

private:
    Modules(const Environment& environment, std::shared_ptr<Scans> scans);

    Module& edit(ModuleId id) { return m_modules[static_cast<std::size_t>(id)]; }
    const Module::StepIndex& stepIndexOf(ModuleId id);
    ModuleId child(ModuleId parent, std::string_view leaf);
    const Strings& foldersThatMayHold(ModuleId parent, std::string_view leaf) const;
    void addToImportPath(const std::string& folder);
    std::span<const Entry> entriesNamedLike(const std::string& folder, std::string_view stem);
    bool findFile(Module& module, const std::string& folder, std::string_view stem);
    bool findIn(Module& module, const std::string& folder, std::string_view leaf);
    std::vector<ModuleId> packagesWithLibraries();
    bool isStandardFolder(const std::string& folder);
    // The functions that a module takes from others, and that may load something.
    struct ImportedLoaders {
        python::Names ofLibraries;
        python::Names ofModules; // only those that it calls outside its functions
    };
    ImportedLoaders importedLoaders(ModuleId id);
    bool triesOwnLoader(ModuleId id, bool isBelowGuard = false);
    bool choosesOwnExtension(ModuleId id, bool isBelowChoice = false);
    ModuleId findLoader(ModuleId id, const std::string& name, int depth);

    const Environment& m_environment;
    std::deque<Module> m_modules;
    StringMap<ModuleId> m_byName;
    Strings m_importPath;
    std::set<std::string, std::less<>> m_addedToPath;
    StringMap<Strings> m_foldersByStem; // of the import path, by what their entries are called
    std::shared_ptr<Scans> m_scans;
};

} // namespace ldscope
