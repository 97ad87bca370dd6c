#pragma once

#include "core/python/evaluator.h"
#include "core/simulation/python_process.h"

namespace ldscope {

// The evaluation of one module in a process: it carries out what the evaluator finds.
//
// A load or an import inside a try is recorded as guarded, since the handler may cope. If the module goes on to raise
// for it, `fail` takes that back for the one that explains most, and marks the others as its alternatives.
class PythonProcess::ModuleRun final : public python::Effects {
public:
    ModuleRun(PythonProcess& process, const Frame& frame);

    python::ExceptionPtr evaluate(const python::Program& program);
    python::ExceptionPtr askImportHooks(std::string_view module, python::Answer& isFound);

    python::ExceptionPtr import(std::string_view name, bool mustExist, const python::Site& site) override;
    python::ExceptionPtr load(const python::LoadCall& call, const python::Site& site) override;
    void addDllDirectory(const std::string& folder, const python::Site& site) override;
    void setDlopenFlags(bool global, bool lazy) override;
    python::Answer hasSymbol(std::string_view library, std::string_view symbol) override;
    python::Answer isImported(std::string_view name) override;
    python::ExceptionPtr failureOf(std::string_view name) override;
    bool isOffPath(std::string_view name) override;
    void addImportFolder(std::string_view package, const std::string& folder) override;
    void addModule(std::string_view name) override;
    void hideImports(bool atTopLevel) override;
    void skipCall(std::string_view name, bool isLoad, const python::Site& site) override;
    void setAside(std::span<const python::Clue> failures) override;
    void fail(const python::Exception& exception, std::span<const python::Clue> clues,
              const python::Site& site) override;

private:
    python::Memory& memory();
    Frame frameAt(const python::Site& site) const;
    std::vector<Attempt*> failedAttempts(std::span<const python::Clue> clues);
    bool blameLoad(std::span<const python::Clue> clues, const RaisedPtr& raised);
    bool blameImport(std::span<const python::Clue> clues);

    PythonProcess& m_process;
    Modules& m_modules;
    Frame m_frame;
};

} // namespace ldscope
