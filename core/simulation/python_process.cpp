#include "core/simulation/python_process.h"

#include "core/base/paths.h"
#include "core/simulation/cpython.h"
#include "core/simulation/dll_folders.h"
#include "core/simulation/module_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ldscope {
namespace {

// Python's own recursion limit stops a chain of imports at about this depth.
constexpr int deepestImport = 200;

} // namespace

bool isCertain(const Origin& origin, const ModuleSet& certain)
{
    return !origin.guarded && certain.contains(origin.module);
}

bool isCertain(const Attempt& attempt, const ModuleSet& certain)
{
    return attempt.imported == ModuleId::None ? isCertain(attempt.origin, certain) : certain.contains(attempt.imported);
}

PythonProcess::PythonProcess(Simulation& simulation)
    : PythonProcess(simulation, simulation.startedInterpreter().clone())
{
}

PythonProcess::PythonProcess(Simulation& simulation, std::unique_ptr<Process> started)
    : m_simulation(simulation)
    , m_modules(simulation.modules())
    , m_process(std::move(started))
{
}

PythonProcess::PythonProcess(const PythonProcess& other)
    : m_simulation(other.m_simulation)
    , m_modules(other.m_modules)
    , m_process(other.m_process->clone())
    , m_states(other.m_states)
    , m_called(other.m_called)
    , m_importVisibility(other.m_importVisibility)
    , m_importsLazy(other.m_importsLazy)
    , m_isCopy(true)
    , m_addedToPath(other.m_addedToPath)
    , m_memory(other.m_memory)
    , m_habits(other.m_habits)
    , m_failures(other.m_failures)
{
}

PythonProcess::State& PythonProcess::stateOf(ModuleId module)
{
    const auto index = static_cast<std::size_t>(module);
    if (index >= m_states.size())
        m_states.resize(index + 1);
    return m_states[index];
}

bool PythonProcess::import(ModuleId module, Reach reach)
{
    m_reach = reach;
    return require({module, true}, {}, 0);
}

LoadPtr PythonProcess::open(const std::string& path, ModuleId module)
{
    const bool imports = module != ModuleId::None;
    return load(imports ? requestToImport(path, module) : ctypesRequest(m_simulation.environment(), path), {}, module);
}

Attempt PythonProcess::replay(const std::string& name, ModuleId module, bool global, bool lazy)
{
    auto request =
        module != ModuleId::None ? requestToImport(name, module) : ctypesRequest(m_simulation.environment(), name);
    if (global)
        request.visibility = Visibility::Global;
    request.lazy = lazy;
    auto attempt = attemptOf(request, {}, module);
    attempt.doubt.clear();
    return attempt;
}

// Imports a module: first the packages above it, then itself.
bool PythonProcess::require(const Module::Imported& imported, const Frame& frame, std::uint32_t line)
{
    const auto& module = m_modules.at(imported.module);
    const Origin origin{.module = frame.module, .line = line, .guarded = frame.guarded};
    if (!frame.guarded)
        m_certainImports.emplace_back(frame.module, imported.module);
    if (isBeyondReach(module, frame))
        return true;

    const bool parentsWork = module.parent == ModuleId::None || require({module.parent, true}, frame, line);
    const auto parentsFailure = m_lastFailure;
    bool works = true;
    if (module.kind == Module::Kind::Absent || m_modules.isOnlyOnOthersPath(imported.module, m_addedToPath)) {
        works = requireAbsent(imported, frame, origin);
    } else {
        noteIfAbsent(imported, origin);
        // Python stops at a parent that fails. The replay stops only inside a try: see `run`.
        if (parentsWork || !frame.caught)
            works = runOnce(imported.module, frame, origin);
    }
    if (!parentsWork)
        m_lastFailure = parentsFailure;
    return works && parentsWork;
}

// A module with no file may still come from its package's own code.
bool PythonProcess::requireAbsent(const Module::Imported& imported, const Frame& frame, const Origin& origin)
{
    const auto& module = m_modules.at(imported.module);
    const auto habits = module.parent == ModuleId::None ? Habits() : m_habits[module.top];
    if (stateOf(imported.module) == State::New && habits.hasImportHooks) {
        python::Answer isFound;
        stateOf(imported.module) = State::Imported;
        const Frame inner{.module = imported.module, .caught = frame.caught, .depth = frame.depth + 1};
        const auto failure = m_failures[imported.module] = ModuleRun(*this, inner).askImportHooks(module.name, isFound);
        if (failure || isFound == false)
            stateOf(imported.module) = failure ? State::Failed : State::New;
    }
    if (const auto state = stateOf(imported.module); state != State::New) {
        m_lastFailure = m_failures[imported.module];
        return state == State::Imported;
    }
    auto failure = std::make_shared<python::Exception>(
        *python::Exception::of("ModuleNotFoundError", fmt::format("No module named '{}'", module.name)));
    failure->isSure = !habits.hidesSubmodules;
    m_lastFailure = std::move(failure);
    noteIfAbsent(imported, {origin.module, origin.line, origin.guarded || habits.hidesSubmodules});
    return !imported.certain;
}

bool PythonProcess::isLeftWithoutLibrary(const Attempt& attempt) const
{
    return attempt.isOwnFile && std::ranges::none_of(m_attempts, [&](const Attempt& other) {
               return other.origin.module == attempt.origin.module && !other.askedAs.empty()
                   && other.load->failures.empty();
           });
}

bool PythonProcess::hasImportHooks(ModuleId package) const
{
    const auto habits = m_habits.find(m_modules.at(package).top);
    return habits != m_habits.end() && habits->second.hasImportHooks;
}

// Reach::Surface stays within the first modules of one package. It still notices a module that is not there.
bool PythonProcess::isBeyondReach(const Module& module, const Frame& frame) const
{
    if (m_reach != Reach::Surface || frame.module == ModuleId::None || module.kind == Module::Kind::Absent)
        return false;
    return frame.depth > m_modules.surfaceDepth(frame.module) || module.top != m_modules.at(frame.module).top;
}

// A module that is not followed may load anything, and make any module.
void PythonProcess::loseSight(ModuleId module, std::string_view why)
{
    const auto& lost = m_modules.at(module);
    m_simulation.pastLimits().insert(fmt::format("{}: {}", displayPath(m_simulation.environment(), lost.file), why));
    auto& habits = m_habits[lost.top];
    habits.hidesSubmodules = true;
    if (habits.lostSight.empty())
        habits.lostSight = fmt::format("{} ({})", lost.name, why);
}

void PythonProcess::noteIfAbsent(const Module::Imported& imported, const Origin& origin)
{
    const auto& module = m_modules.at(imported.module);
    const bool isTop = module.parent == ModuleId::None;
    // Below a package that is absent, only that package is noted.
    if (module.kind == Module::Kind::Absent && (isTop || m_modules.at(module.parent).kind != Module::Kind::Absent))
        m_absences.push_back({.module = imported.module, .origin = origin, .certain = imported.certain});
    // A native module of the standard library that has no file is compiled in, or Python was built without it.
    else if (module.kind == Module::Kind::Builtin && isTop && module.name.starts_with('_'))
        m_absences.push_back({.module = imported.module, .origin = origin});
}

// Python forgets a module that failed, and would run it again. Only an extension is tried again here: that is cheap,
// and may work after a preload.
bool PythonProcess::runOnce(ModuleId module, const Frame& frame, const Origin& origin)
{
    const bool isExtension = m_modules.at(module).native;
    const auto state = stateOf(module);
    if (state == State::Imported)
        return true;
    if (state == State::Failed && !isExtension) {
        m_lastFailure = m_failures[module];
        return false;
    }

    // It is in sys.modules before its code runs, which is what ends a circular import.
    stateOf(module) = State::Imported;
    bool works = false;
    if (isExtension) {
        auto request = requestToImport(m_modules.at(module).file, module);
        request.keepOnFailure = !frame.caught;
        works = load(request, origin, module)->failures.empty();
    } else if (const Frame inner{.module = module, .caught = frame.caught, .depth = frame.depth + 1};
               inner.depth <= deepestImport && m_modules.needsEvaluation(module) && !m_simulation.job().stopped()) {
        const auto failure = ModuleRun(*this, inner).evaluate(*m_modules.programOf(module));
        works = !failure;
        m_lastFailure = failure;
    } else {
        works = run(module, {}, inner);
    }
    if (!works) {
        stateOf(module) = State::Failed;
        m_failures[module] = m_lastFailure;
    }
    return works;
}

// A failure that nothing catches would end the import. The replay goes on past it, to load the files
// that follow; but it stops inside a try, whose handler must find the process as it really is.
bool PythonProcess::run(ModuleId code, std::string_view function, const Frame& frame)
{
    if (m_simulation.job().stopped())
        return true;
    if (frame.depth > deepestImport) {
        loseSight(code, fmt::format("more than {} imports deep", deepestImport));
        return true;
    }
    if (m_modules.sourceOf(code).isTooLarge)
        loseSight(code, fmt::format("larger than the limit of {} MB", largestPythonFile >> 20U));
    const auto& steps = m_modules.steps(code);
    std::vector<std::uint32_t> failedTries;
    python::ExceptionPtr failure;
    for (const auto i : m_modules.stepsIn(code, function)) {
        const auto& step = steps[i];
        if (std::ranges::contains(failedTries, step.tryBlock)
            || (step.handlerOf != 0 && !std::ranges::contains(failedTries, step.handlerOf)))
            continue;
        const bool inTry = step.tryBlock != 0;
        // What an except block does happens only sometimes. But a load there is a retry: if it fails too, so does
        // the import.
        const bool isFallback = step.handlerOf != 0 && step.kind != PythonStep::Kind::LoadLibrary;
        const Frame inner{.module = frame.module,
                          .guarded = frame.guarded || inTry || step.conditional || isFallback,
                          .caught = frame.caught || inTry,
                          .depth = frame.depth};
        if (perform(code, i, inner))
            continue;
        if (inTry)
            failedTries.push_back(step.tryBlock);
        else if (!step.conditional && !failure)
            failure = m_lastFailure;
    }
    if (failure)
        m_lastFailure = failure;
    return !failure;
}

bool PythonProcess::perform(ModuleId code, std::size_t step, const Frame& frame)
{
    const auto& statement = m_modules.steps(code)[step];
    python::ExceptionPtr failure;
    switch (statement.kind) {
    case PythonStep::Kind::Import:
        for (const auto& imported : m_modules.importedBy(code, step))
            if (!require(imported, frame, statement.line) && !failure)
                failure = m_lastFailure;
        break;
    case PythonStep::Kind::Call:
        return call(code, statement.name, frame);
    case PythonStep::Kind::LoadLibrary:
        return loadLibraries(code, statement, frame);
    case PythonStep::Kind::AddDllDirectory:
        for (const auto& folder :
             m_simulation.namedFiles().folders(statement, packageFolderOf(code), m_modules.at(code).file))
            m_process->addDllDirectory(folder);
        break;
    case PythonStep::Kind::SetDlopenFlags:
        setDlopenFlags(statement.global, statement.lazy);
        break;
    }
    if (failure)
        m_lastFailure = failure;
    return !failure;
}

void PythonProcess::setDlopenFlags(bool global, bool lazy)
{
    // RTLD_GLOBAL changes nothing where it is the default.
    const bool changes = global && !m_simulation.environment().platform.traits().opensGlobally;
    m_importVisibility = changes ? Visibility::Global : Visibility::Default;
    m_importsLazy = lazy;
}

// The function is the file's own, or comes from a module that the file has imported.
bool PythonProcess::call(ModuleId code, const std::string& function, const Frame& frame)
{
    auto definer = m_modules.stepsIn(code, function).empty() ? ModuleId::None : code;
    for (const auto step : m_modules.importSteps(code)) {
        if (definer != ModuleId::None)
            break;
        for (const auto& imported : m_modules.importedBy(code, step))
            if (stateOf(imported.module) != State::New && !m_modules.at(imported.module).standard
                && !m_modules.stepsIn(imported.module, function).empty())
                definer = imported.module;
    }
    if (definer == ModuleId::None || !m_called.emplace(definer, function).second)
        return true;
    Frame inner = frame;
    ++inner.depth;
    return run(definer, function, inner);
}

std::string PythonProcess::packageFolderOf(ModuleId code) const
{
    const auto& top = m_modules.at(m_modules.at(code).top);
    const auto& file = m_modules.at(code).file;
    const auto folder = std::ranges::find_if(top.folders, [&](const std::string& one) { return isInside(file, one); });
    return folder != top.folders.end() ? *folder : joinPath(parentPath(file), top.name);
}

bool PythonProcess::loadLibraries(ModuleId code, const PythonStep& step, const Frame& frame)
{
    if (m_modules.at(code).standard)
        return true;
    const auto& files = m_simulation.namedFiles();
    const auto sole = files.soleLibraryName(step);
    auto names = step.name.empty() || sole.empty()
        ? files.libraries(step, packageFolderOf(code), m_modules.at(code).file)
        : Strings{step.name};
    // A name among other words may be one choice of many, so its absence proves nothing.
    const bool isGuess = names.empty() && step.words.size() > 1;
    if (names.empty() && !sole.empty())
        names = {sole};
    bool works = true;
    for (auto& name : names) {
        auto request = ctypesRequest(m_simulation.environment(), std::move(name));
        request.visibility = step.global ? Visibility::Global : Visibility::Local;
        request.lazy = step.lazy;
        request.keepOnFailure = !frame.caught;
        const Origin origin{
            .module = frame.module, .line = code == frame.module ? step.line : 0, .guarded = frame.guarded || isGuess};
        works = load(request, origin, ModuleId::None)->failures.empty() && works;
    }
    return works || isGuess;
}

OpenRequest PythonProcess::requestToImport(const std::string& path, ModuleId module) const
{
    auto request = importRequest(m_simulation.environment(), path, m_modules.at(module).name);
    request.visibility = m_importVisibility;
    request.lazy = m_importsLazy;
    return request;
}

LoadPtr PythonProcess::load(const OpenRequest& request, const Origin& origin, ModuleId imported)
{
    auto attempt = attemptOf(request, origin, imported);
    auto result = attempt.load;
    if (!result->failures.empty()) {
        auto failure = std::make_shared<python::Exception>(*python::Exception::of(
            imported == ModuleId::None ? "OSError" : "ImportError", result->failures.front().message));
        failure->isSure = attempt.doubt.empty();
        m_lastFailure = std::move(failure);
    }
    addAttempt(std::move(attempt));
    return result;
}

// A load that the evaluator could not follow may have brought in what this one lacks, if the target has that at all.
std::string PythonProcess::doubtAbout(const Attempt& attempt)
{
    const auto asker = attempt.imported != ModuleId::None ? attempt.imported : attempt.origin.module;
    if (attempt.load->failures.empty() || attempt.binary == BinaryId::None || asker == ModuleId::None)
        return {};
    const auto isFromOutside = [&](const Failure& failure) {
        return mayBeVendorsDll(m_simulation.environment(), failure);
    };
    if (const auto& adder = m_habits[m_modules.at(asker).top].unseenFolder;
        !adder.empty() && std::ranges::all_of(attempt.load->failures, isFromOutside))
        return fmt::format("{} may be in the folder that {} adds to the search, which the target does not show",
                           attempt.load->failures.front().name, adder);
    const auto& lostSight = m_habits[m_modules.at(asker).top].lostSight;
    const auto& catalog = m_simulation.catalog();
    const auto isInTarget = [&](const Failure& failure) {
        for (std::size_t i = 0; i < m_simulation.ownCount(); ++i) {
            const auto id = static_cast<BinaryId>(i);
            if (failure.kind == Failure::Kind::LibraryMissing
                    ? equalIgnoringCase(fileName(catalog.path(id)), failure.name)
                        || catalog.binary(id).soname == failure.name
                    : failure.kind == Failure::Kind::SymbolMissing && failure.file == BinaryId::None
                        && catalog.binary(id).findExport(failure.name) != nullptr)
                return true;
        }
        return false;
    };
    if (lostSight.empty() || !std::ranges::all_of(attempt.load->failures, isInTarget))
        return {};
    return fmt::format("{} may come from what {} loads, which ldscope cannot follow",
                       attempt.load->failures.front().name, lostSight);
}

Attempt PythonProcess::attemptOf(const OpenRequest& request, const Origin& origin, ModuleId imported)
{
    auto& catalog = m_simulation.catalog();
    const auto result = std::make_shared<Load>(m_process->open(request));
    if (imported != ModuleId::None)
        checkImportedFile(*result, catalog, m_modules.at(imported).name);
    // A file that the loader refused is still the one that was asked for.
    auto binary = result->request.target;
    if (binary == BinaryId::None && request.name.contains('/'))
        binary = catalog.probe(request.name).binary;
    Attempt attempt{.binary = binary, .load = result, .origin = origin, .imported = imported};
    attempt.doubt = doubtAbout(attempt);
    return attempt;
}

// Each request has one entry: its first try that works, else its last.
void PythonProcess::addAttempt(Attempt attempt)
{
    const auto earlier = std::ranges::find_if(m_attempts, [&](const Attempt& other) {
        return other.binary == attempt.binary && other.imported == attempt.imported
            && (attempt.binary != BinaryId::None || other.load->request.name == attempt.load->request.name);
    });
    if (earlier == m_attempts.end()) {
        m_attempts.push_back(std::move(attempt));
        return;
    }
    if (earlier->load->failures.empty())
        return;
    // An unguarded request stays unguarded, and of the imports that keep failing, users meet the first.
    const bool importFailsAgain = attempt.imported != ModuleId::None && !attempt.load->failures.empty();
    if (!earlier->origin.guarded && (attempt.origin.guarded || importFailsAgain))
        attempt.origin = earlier->origin;
    *earlier = std::move(attempt);
}

ModuleSet PythonProcess::certainModules() const
{
    // The imports of one module form a chain through this list, which costs far less than a list for each.
    constexpr auto none = UINT32_MAX;
    std::vector<std::uint32_t> earlier(m_certainImports.size());
    std::vector<std::uint32_t> last;
    const auto lastOf = [&](ModuleId importer) -> auto& {
        last.resize(std::max(last.size(), ModuleSet::indexOf(importer) + 1), none);
        return last[ModuleSet::indexOf(importer)];
    };
    for (std::uint32_t i = 0; i < earlier.size(); ++i)
        earlier[i] = std::exchange(lastOf(m_certainImports[i].first), i);
    ModuleSet certain;
    certain.insert(ModuleId::None);
    for (std::vector pending{ModuleId::None}; !pending.empty();) {
        auto i = lastOf(pending.back());
        pending.pop_back();
        for (; i != none; i = earlier[i])
            if (certain.insert(m_certainImports[i].second))
                pending.push_back(m_certainImports[i].second);
    }
    return certain;
}

} // namespace ldscope
