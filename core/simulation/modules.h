#pragma once

#include "core/base/job.h"
#include "core/environment/environment.h"
#include "core/python/python_facts.h"

#include <deque>

namespace ldscope {

enum class ModuleId : std::uint32_t { None = UINT32_MAX };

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

    std::string name;
    Kind kind = Kind::Absent;
    ModuleId parent = ModuleId::None;
    ModuleId top = ModuleId::None;
    std::string file; // as Python opens it; a package's __init__
    Strings folders;  // where its submodules are
    bool native = false;
    bool standard = false; // part of the standard library

    bool scanned = false;
    PythonFacts facts;
    std::vector<std::optional<std::vector<Imported>>> imported; // by step, resolved on first use
};

// How far an import is followed.
enum class Reach : std::uint8_t {
    Everything,
    Surface, // the package's own first modules: enough for one that has no binaries
};
inline constexpr int surfaceDepth = 1;

// Finds modules as Python does, and reads each file once. For one thread at a time.
class Modules {
public:
    explicit Modules(const Environment& environment);

    ModuleId find(std::string_view name);
    const Module& at(ModuleId id) const { return m_modules[static_cast<std::size_t>(id)]; }
    const std::vector<PythonStep>& steps(ModuleId id);
    const std::vector<Module::Imported>& importedBy(ModuleId id, std::size_t step);
    // Reads ahead, on all cores, the files that importing these would run.
    void prefetch(const std::vector<ModuleId>& roots, Reach reach, const Job& job);

    // The name that a file would be imported by, if its place and name allow one. It may still be shadowed.
    std::string nameOfFile(std::string_view path) const;
    std::vector<ModuleId> topLevel();                  // all but the standard library's
    std::vector<ModuleId> sourcesIn(ModuleId package); // the package itself, and its direct Python modules
    Strings filesNamedLike(ModuleId module);           // "_C.pyi" and "_C.cpython-39-darwin.so" for _C
    bool isExtensionSuffix(std::string_view suffix) const;

private:
    Module& edit(ModuleId id) { return m_modules[static_cast<std::size_t>(id)]; }
    ModuleId child(ModuleId parent, std::string_view leaf);
    const Strings& foldersBelow(ModuleId parent) const;
    std::span<const Entry> entriesNamedLike(const std::string& folder, std::string_view stem);
    bool findFile(Module& module, const std::string& folder, std::string_view stem);
    bool findIn(Module& module, const std::string& folder, std::string_view leaf);
    bool isStandardFolder(const std::string& folder);
    void scan(Module& module) const;

    const Environment& m_environment;
    std::deque<Module> m_modules;
    StringMap<ModuleId> m_byName;
};

} // namespace ldscope
