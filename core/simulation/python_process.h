#pragma once

#include "core/simulation/simulation.h"

#include <set>

namespace ldscope {

// Where in Python code something is asked for.
struct Origin {
    ModuleId module = ModuleId::None; // None when asked for from outside
    std::uint32_t line = 0;
    bool guarded = false; // within that module, by a try or a condition
};

// One request to the loader.
struct Attempt {
    BinaryId binary = BinaryId::None; // None if no file was found
    LoadPtr load;
    Origin origin;
    ModuleId imported = ModuleId::None; // None for a file that is loaded by path
};

// An import of a module that is not there.
struct Absence {
    ModuleId module = ModuleId::None;
    Origin origin;
    bool certain = true; // false for `from a import b`, where b may be any attribute of a
};

// A simulated Python: walks the import statements and library loads of the code that an import would run,
// and passes them to the loader in that order. Copy it to try something on the side.
//
// The code is not run, so both arms of a condition are walked. What that means for a failure is settled afterwards:
// a request is certain if every import on some way to it, and the request itself, is under no try and no condition.
class PythonProcess {
public:
    explicit PythonProcess(Simulation& simulation); // a fresh interpreter
    PythonProcess(Simulation& simulation, std::unique_ptr<Process> started);
    // The copy holds what `other` has loaded, and starts with no attempts or absences of its own.
    PythonProcess(const PythonProcess& other);
    PythonProcess& operator=(const PythonProcess&) = delete;

    bool import(ModuleId module, Reach reach = Reach::Everything);
    // Loads one file and runs no Python: as the extension `module`, or with None, as ctypes would.
    LoadPtr open(const std::string& path, ModuleId module = ModuleId::None);

    // In order. A file that failed and was tried again appears once, with its last try.
    const std::vector<Attempt>& attempts() const { return m_attempts; }
    const std::vector<Absence>& absences() const { return m_absences; }
    // The modules that the imports so far run on every path, under no try and no condition.
    std::set<ModuleId> certainModules() const;

private:
    enum class State : std::uint8_t { New, Imported, Failed };
    // What surrounds a step, from the statement that started the import down.
    struct Frame {
        ModuleId module = ModuleId::None;
        bool guarded = false; // within `module`
        bool caught = false;  // by a try anywhere on the way
        int depth = 0;
    };

    State& stateOf(ModuleId module);
    // Each of these returns whether the statement, or the code, would get through without an exception.
    bool require(const Module::Imported& imported, const Frame& frame, std::uint32_t line);
    bool runOnce(ModuleId module, const Frame& frame, const Origin& origin);
    bool run(ModuleId code, std::string_view function, const Frame& frame);
    bool perform(ModuleId code, std::size_t step, const Frame& frame);
    bool call(ModuleId code, const std::string& function, const Frame& frame);
    bool loadLibraries(ModuleId code, const PythonStep& step, const Frame& frame);

    bool isBeyondReach(const Module& module, const Frame& frame) const;
    void noteIfAbsent(const Module::Imported& imported, const Origin& origin);
    std::string packageFolderOf(ModuleId code) const;
    OpenRequest requestToImport(const std::string& path, ModuleId module) const;
    LoadPtr load(const OpenRequest& request, const Origin& origin, ModuleId imported);
    void addAttempt(Attempt attempt);

    Simulation& m_simulation;
    Modules& m_modules;
    std::unique_ptr<Process> m_process;
    std::vector<State> m_states;
    std::set<std::pair<ModuleId, std::string>> m_called;
    Visibility m_importVisibility = Visibility::Default; // these two are sys.setdlopenflags
    bool m_importsLazy = false;
    Reach m_reach = Reach::Everything;

    std::vector<Attempt> m_attempts;
    std::vector<Absence> m_absences;
    std::vector<std::pair<ModuleId, ModuleId>> m_certainImports; // from None for those asked for from outside
};

// Whether the imports make this request on every path. `certain` is from PythonProcess::certainModules.
bool isCertain(const Origin& origin, const std::set<ModuleId>& certain);
bool isCertain(const Attempt& attempt, const std::set<ModuleId>& certain);

} // namespace ldscope
