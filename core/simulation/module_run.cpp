#include "core/simulation/module_run.h"

#include "core/base/paths.h"
#include "core/environment/windows_paths.h"
#include "core/simulation/cpython.h"
#include "core/simulation/dll_folders.h"
#include "core/simulation/python_abi.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {

using python::Clue;
using python::ExceptionPtr;
using python::Site;

PythonProcess::ModuleRun::ModuleRun(PythonProcess& process, const Frame& frame)
    : m_process(process)
    , m_modules(process.m_modules)
    , m_frame(frame)
{
}

// Copies of a process share one memory, until one of them evaluates something.
python::Memory& PythonProcess::ModuleRun::memory()
{
    auto& shared = m_process.m_memory;
    if (shared.use_count() != 1)
        shared = shared ? std::make_shared<python::Memory>(*shared) : std::make_shared<python::Memory>();
    return *shared;
}

ExceptionPtr PythonProcess::ModuleRun::evaluate(const python::Program& program)
{
    const auto& module = m_modules.at(m_frame.module);
    const auto hooks = python::Evaluator::countImportHooks(memory());
    auto failure = python::Evaluator(memory(), m_process.m_simulation.system(), *this, module.name, m_frame.caught)
                       .run(program, module.loaders);
    if (python::Evaluator::countImportHooks(memory()) > hooks)
        m_process.m_habits[module.top].hasImportHooks = true;
    return failure;
}

ExceptionPtr PythonProcess::ModuleRun::askImportHooks(std::string_view module, python::Answer& isFound)
{
    return python::Evaluator(memory(), m_process.m_simulation.system(), *this, std::string(module), true)
        .runImportHooks(isFound);
}

PythonProcess::Frame PythonProcess::ModuleRun::frameAt(const Site& site) const
{
    return {.module = m_frame.module,
            .guarded = site.guarded,
            .caught = m_frame.caught || site.caught,
            .depth = m_frame.depth};
}

ExceptionPtr PythonProcess::ModuleRun::import(std::string_view name, bool mustExist, const Site& site)
{
    const auto id = m_modules.find(name);
    const auto& module = m_modules.at(id);
    if (!mustExist && module.parent != ModuleId::None
        && !m_modules.mayBeSubmodule(module.parent, lastPartOf(name), m_frame.module))
        return nullptr;
    const bool works = m_process.require({id, mustExist}, frameAt(site), site.line);
    const auto kind = m_process.m_simulation.system().findModule(name).kind;
    const bool isOfAnotherSystem = module.standard && kind == python::ModuleInfo::Kind::Absent;
    if (isOfAnotherSystem)
        return python::Exception::of("ModuleNotFoundError", fmt::format("No module named '{}'", name));
    // The standard library is replayed only for its extensions, and imports much that is optional.
    if (works || (module.standard && !module.native))
        return nullptr;
    auto failure = std::make_shared<python::Exception>(*m_process.m_lastFailure);
    const bool mayBeElsewhere = m_process.m_habits[m_modules.at(m_frame.module).top].hidesImportPath
        && m_modules.at(module.top).kind == Module::Kind::Absent;
    failure->isSure = failure->isSure && kind != python::ModuleInfo::Kind::Unsure && !mayBeElsewhere;
    return failure;
}

ExceptionPtr PythonProcess::ModuleRun::load(const python::LoadCall& call, const Site& site)
{
    auto& simulation = m_process.m_simulation;
    const auto& environment = simulation.environment();
    const bool isPath = call.name.find_first_of("/\\") != std::string::npos && !call.name.starts_with('@');
    const auto place =
        isPath ? simulation.system().locate(call.name) : python::Lookup{call.name, environment.platform.hasSystem};
    auto request = ctypesRequest(environment, place.found);
    request.visibility =
        !call.asModule ? (call.global ? Visibility::Global : Visibility::Local) : m_process.m_importVisibility;
    request.lazy = call.asModule ? m_process.m_importsLazy : call.lazy;
    request.keepOnFailure = !m_frame.caught && !site.caught;
    if (call.searchFlags) {
        request.searchFlags = call.searchFlags == python::LoadCall::anyFlags ? dll_search::anywhere : *call.searchFlags;
        request.addedToPath = splitPathList(call.path);
        std::erase_if(request.addedToPath, [](const std::string& folder) { return folder.contains("…"); });
    }
    auto attempt = m_process.attemptOf(request, {m_frame.module, site.line, site.guarded}, ModuleId::None);
    for (const auto& [code, line] : site.calls)
        m_modules.noteFollowedLoad(m_modules.find(code), line);
    const auto load = attempt.load;
    const bool isSure = place.isSure || attempt.binary != BinaryId::None;
    attempt.origin.guarded = site.guarded || (!load->failures.empty() && !isSure);
    attempt.askedAs = call.name;
    attempt.isOwnFile = isSure && !site.unsure && isPath
        && isInside(normalPath(place.found), m_process.packageFolderOf(m_frame.module));
    const bool isInDoubt = !attempt.doubt.empty();
    m_process.addAttempt(std::move(attempt));
    if (load->failures.empty())
        return nullptr;
    auto failure = std::make_shared<python::Exception>(
        *python::Exception::of(call.asModule ? "ImportError" : "OSError", load->failures.front().message));
    if (environment.platform.os == Os::Windows && !call.asModule)
        failure->types.insert(failure->types.begin(), "FileNotFoundError");
    failure->isSure = isSure && !isInDoubt;
    return failure;
}

void PythonProcess::ModuleRun::addDllDirectory(const std::string& folder, const Site& site)
{
    if (!folder.empty())
        m_process.m_process->addDllDirectory(normalPath(folder));
    auto& unseen = m_process.m_habits[m_modules.at(m_frame.module).top].unseenFolder;
    if (unseen.empty() && (folder.empty() || !showsDllFolder(m_process.m_simulation.environment(), normalPath(folder))))
        unseen = fmt::format("{} (line {})", site.code, site.codeLine);
}

void PythonProcess::ModuleRun::setDlopenFlags(bool global, bool lazy)
{
    m_process.setDlopenFlags(global, lazy);
}

python::Answer PythonProcess::ModuleRun::hasSymbol(std::string_view library, std::string_view symbol)
{
    auto& simulation = m_process.m_simulation;
    if (!simulation.environment().platform.hasLinuxSystem() || simulation.interpreter() == BinaryId::None)
        return std::nullopt;
    const auto exports = [&](const LoadPtr& load) {
        return std::ranges::any_of(load->group, [&](const ObjectPtr& object) {
            return simulation.catalog().binary(object->binary).findExport(symbol) != nullptr;
        });
    };
    const auto& attempts = m_process.m_attempts;
    if (library.empty()) {
        if (exports(simulation.interpreterLoad()))
            return true;
        const auto mayHaveIt = [&](const Attempt& attempt) {
            return attempt.load->failures.empty() && exports(attempt.load);
        };
        return std::ranges::any_of(attempts, mayHaveIt) || m_process.m_isCopy ? python::Answer() : false;
    }
    const auto opened = std::ranges::find(attempts, library, &Attempt::askedAs);
    if (opened == attempts.end() || opened->load->group.empty() || !opened->load->unknown.empty())
        return std::nullopt;
    return exports(opened->load);
}

// A native module may import others itself, which no replay sees.
python::Answer PythonProcess::ModuleRun::isImported(std::string_view name)
{
    const auto id = m_modules.find(name);
    if (m_process.stateOf(id) == State::Imported)
        return true;
    return m_process.m_reach == Reach::Surface && m_modules.at(id).kind != Module::Kind::Absent ? python::Answer()
                                                                                                : false;
}

ExceptionPtr PythonProcess::ModuleRun::failureOf(std::string_view name)
{
    const auto id = m_modules.find(name);
    return m_process.stateOf(id) == State::Failed && !m_modules.at(id).standard ? m_process.m_failures[id] : nullptr;
}

bool PythonProcess::ModuleRun::isOffPath(std::string_view name)
{
    return m_modules.isOnlyOnOthersPath(m_modules.find(name), m_process.m_addedToPath);
}

void PythonProcess::ModuleRun::addImportFolder(std::string_view package, const std::string& folder)
{
    if (package.empty())
        addUnique(m_process.m_addedToPath, normalPath(folder));
    m_modules.addFolder(package.empty() ? ModuleId::None : m_modules.find(package), normalPath(folder));
}

void PythonProcess::ModuleRun::addModule(std::string_view name)
{
    if (auto& state = m_process.stateOf(m_modules.find(name)); state == State::New)
        state = State::Imported;
}

void PythonProcess::ModuleRun::hideImports(bool atTopLevel)
{
    auto& habits = m_process.m_habits[m_modules.at(m_frame.module).top];
    (atTopLevel ? habits.hidesImportPath : habits.hidesSubmodules) = true;
}

// The scanner's guess, from the literals that reach the call, is better than nothing.
void PythonProcess::ModuleRun::skipCall(std::string_view name, bool isLoad, const Site& site)
{
    const auto code = m_modules.find(site.code);
    const auto& steps = m_modules.steps(code);
    const auto attempts = m_process.m_attempts.size();
    for (const auto& step : std::ranges::equal_range(steps, site.codeLine, {}, &PythonStep::line)) {
        const bool isThisCall =
            step.kind == PythonStep::Kind::Call ? step.name == name : isLoad || name.contains("load_");
        if (step.kind != PythonStep::Kind::Import && isThisCall)
            m_process.perform(code, static_cast<std::size_t>(&step - steps.data()), frameAt(site));
    }
    auto& lostSight = m_process.m_habits[m_modules.at(m_frame.module).top].lostSight;
    if (isLoad && lostSight.empty() && m_process.m_attempts.size() == attempts)
        lostSight = fmt::format("{} (line {})", site.code, site.codeLine);
}

std::vector<Attempt*> PythonProcess::ModuleRun::failedAttempts(std::span<const Clue> clues)
{
    std::vector<Attempt*> failed;
    for (auto& attempt : m_process.m_attempts) {
        const auto isThis = [&](const Clue& clue) {
            if (clue.kind == Clue::Kind::Import)
                return attempt.imported == m_modules.find(clue.name);
            return clue.kind == Clue::Kind::Load && attempt.askedAs == clue.name;
        };
        if (!attempt.load->failures.empty() && std::ranges::any_of(clues, isThis))
            failed.push_back(&attempt);
    }
    return failed;
}

// A variant is meant to lack its libraries. Any other fault in it stays one.
void PythonProcess::ModuleRun::setAside(std::span<const Clue> failures)
{
    for (auto* attempt : failedAttempts(failures))
        attempt->isAlternative = attempt->origin.guarded
            && (attempt->binary == BinaryId::None
                || attempt->load->failures.front().kind == Failure::Kind::LibraryMissing);
}

// Of several loads that failed, the one that came nearest to working says most: it found its file, and misses the
// fewest libraries. If none found a file, a plain name says more than a path.
bool PythonProcess::ModuleRun::blameLoad(std::span<const Clue> clues, const RaisedPtr& raised)
{
    auto failed = failedAttempts(clues);
    std::erase_if(failed, [](const Attempt* attempt) { return attempt->isAlternative; });
    if (failed.empty())
        return false;
    auto& best = **std::ranges::min_element(failed, {}, [](const Attempt* attempt) {
        return std::tuple(attempt->binary == BinaryId::None,
                          attempt->binary == BinaryId::None && attempt->askedAs.contains('/'),
                          std::ranges::count(attempt->load->failures, Failure::Kind::LibraryMissing, &Failure::kind));
    });
    for (auto* attempt : failed) {
        attempt->isAlternative = attempt != &best;
        if (attempt != &best)
            best.alternatives.push_back(attempt->load);
    }
    best.origin = {.module = m_frame.module, .line = best.origin.line};
    best.raised = raised;
    if (best.imported != ModuleId::None)
        m_process.m_certainImports.emplace_back(m_frame.module, best.imported);
    // So that what needs this file later fails through it, and not for a second cause.
    if (best.binary != BinaryId::None && !m_frame.caught) {
        auto request = ctypesRequest(m_process.m_simulation.environment(), best.load->request.name);
        request.keepOnFailure = true;
        m_process.m_process->open(request);
    }
    return true;
}

bool PythonProcess::ModuleRun::blameImport(std::span<const Clue> clues)
{
    std::vector<ModuleId> failed;
    for (const auto& clue : clues)
        if (clue.kind == Clue::Kind::Import)
            failed.push_back(m_modules.find(clue.name));
    if (failed.empty())
        return false;
    const auto best = *std::ranges::min_element(failed, {}, [&](ModuleId id) {
        return std::pair(m_modules.at(id).kind == Module::Kind::Absent, m_modules.at(id).parent == ModuleId::None);
    });
    for (auto id = best; id != ModuleId::None; id = m_modules.at(id).parent)
        m_process.m_certainImports.emplace_back(m_frame.module, id);
    for (auto& absence : m_process.m_absences)
        if (absence.origin.module == m_frame.module && std::ranges::contains(failed, absence.module))
            absence.origin.guarded = absence.module != best;
    return true;
}

void PythonProcess::ModuleRun::fail(const python::Exception& exception, std::span<const Clue> clues, const Site& site)
{
    const auto raised =
        std::make_shared<Raised>(Origin{m_frame.module, site.line}, exception, std::vector(clues.begin(), clues.end()));
    const auto quoted = exception.isExplicit ? raised : nullptr;
    // A package may try several libraries in a loop and raise for the last, so the clues come before the causes.
    const bool triedLoads = std::ranges::contains(clues, Clue::Kind::Load, &Clue::kind)
        && (exception.causes.empty() || std::ranges::contains(exception.causes, Clue::Kind::Load, &Clue::kind));
    auto loads = raised->clues;
    std::erase_if(loads, [](const Clue& clue) { return clue.kind != Clue::Kind::Load; });
    if (triedLoads ? blameLoad(loads, quoted) : blameLoad(exception.causes, quoted) || blameImport(exception.causes))
        return;
    // Code may note that an import failed, and raise for it later.
    if (!clues.empty() && blameImport(clues.last(1)))
        return;
    if (exception.isExplicit && !clues.empty())
        m_process.m_raised.push_back(raised);
}

} // namespace ldscope
