#include "core/simulation/python_process.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

using Kind = Module::Kind;
using Step = PythonStep::Kind;

// Python's own recursion limit stops a chain of imports at about this depth.
constexpr int deepestImport = 200;

std::string_view leafOf(std::string_view module)
{
    return module.substr(module.rfind('.') + 1);
}

bool definesFunction(const std::vector<PythonStep>& steps, std::string_view name)
{
    return std::ranges::contains(steps, name, &PythonStep::function);
}

} // namespace

bool isCertain(const Origin& origin, const std::set<ModuleId>& certain)
{
    return !origin.guarded && certain.contains(origin.module);
}

bool isCertain(const Attempt& attempt, const std::set<ModuleId>& certain)
{
    return attempt.imported == ModuleId::None ? isCertain(attempt.origin, certain) : certain.contains(attempt.imported);
}

std::string initFunctionOf(std::string_view module, Format format)
{
    const auto leaf = leafOf(module);
    if (std::ranges::any_of(leaf, [](unsigned char c) { return c >= 0x80; }))
        return {};
    return fmt::format("{}PyInit_{}", format == Format::MachO ? "_" : "", leaf);
}

bool hasInitFunction(const Binary& binary, std::string_view module)
{
    const auto name = initFunctionOf(module, binary.format);
    if (name.empty())
        return std::ranges::any_of(binary.exports,
                                   [](const Export& symbol) { return symbol.name.contains("PyInitU_"); });
    return binary.findExport(name) != nullptr
        || binary.findExport(replaceAll(name, "PyInit_", "PyModExport_")) != nullptr;
}

PythonProcess::PythonProcess(Simulation& simulation)
    : PythonProcess(simulation, simulation.startedInterpreter().clone())
{
}

PythonProcess::PythonProcess(Simulation& simulation, std::unique_ptr<Process> started)
    : m_simulation(simulation)
    , m_modules(simulation.modules())
    , m_process(std::move(started))
    , m_importsGlobal(simulation.environment().platform.os == Os::MacOs)
{
}

PythonProcess::PythonProcess(const PythonProcess& other)
    : m_simulation(other.m_simulation)
    , m_modules(other.m_modules)
    , m_process(other.m_process->clone())
    , m_states(other.m_states)
    , m_called(other.m_called)
    , m_importsGlobal(other.m_importsGlobal)
    , m_importsLazy(other.m_importsLazy)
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
    return load({.name = path, .global = imports && m_importsGlobal, .lazy = imports && m_importsLazy}, {}, module);
}

bool PythonProcess::require(const Module::Imported& imported, const Frame& frame, std::uint32_t line)
{
    const auto& module = m_modules.at(imported.module);
    const Origin origin{frame.module, line, frame.guarded};
    if (!frame.guarded)
        m_certainImports.emplace_back(frame.module, imported.module);
    if (m_reach == Reach::Surface && frame.module != ModuleId::None
        && (frame.depth > surfaceDepth || module.top != m_modules.at(frame.module).top) && module.kind != Kind::Absent)
        return true;

    const bool parentsWork = module.parent == ModuleId::None || require({module.parent, true}, frame, line);
    if (module.kind == Kind::Absent) {
        if (module.parent == ModuleId::None || m_modules.at(module.parent).kind != Kind::Absent)
            m_absences.push_back({imported.module, origin, imported.certain});
        return parentsWork && !imported.certain;
    }
    // Python may have been built without a module of its standard library.
    if (module.kind == Kind::Builtin && module.parent == ModuleId::None && module.name.starts_with('_'))
        m_absences.push_back({imported.module, origin, true});
    if (!parentsWork && frame.caught)
        return false;
    // Python forgets a module that failed. Trying an extension again is cheap, and may work after a preload.
    const auto state = stateOf(imported.module);
    if (state == State::Imported || (state == State::Failed && !module.native))
        return parentsWork && state == State::Imported;
    stateOf(imported.module) = State::Imported;
    if (execute(imported.module, frame, origin))
        return parentsWork;
    stateOf(imported.module) = State::Failed;
    return false;
}

bool PythonProcess::execute(ModuleId module, const Frame& frame, const Origin& origin)
{
    if (m_modules.at(module).native) {
        const OpenRequest request{.name = m_modules.at(module).file,
                                  .global = m_importsGlobal,
                                  .lazy = m_importsLazy,
                                  .keepOnFailure = !frame.caught};
        return load(request, origin, module)->failures.empty();
    }
    return run(module, {}, {module, false, frame.caught, frame.depth + 1});
}

// A failure that nothing catches would end the import. The replay goes on past it, to judge the files
// that follow; but it stops inside a try, whose handler must find the process as it really is.
bool PythonProcess::run(ModuleId code, std::string_view function, const Frame& frame)
{
    if (frame.depth > deepestImport || m_simulation.job().stopped())
        return true;
    const auto& steps = m_modules.steps(code);
    std::vector<std::uint32_t> failedTries;
    bool works = true;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const auto& step = steps[i];
        if (step.function != function || std::ranges::contains(failedTries, step.tryBlock)
            || (step.handlerOf != 0 && !std::ranges::contains(failedTries, step.handlerOf)))
            continue;
        const bool inTry = step.tryBlock != 0;
        // A handler that loads a library again is the package's last word on it.
        const bool isFallback = step.handlerOf != 0 && step.kind != Step::LoadLibrary;
        const Frame inner{frame.module, frame.guarded || inTry || step.conditional || isFallback, frame.caught || inTry,
                          frame.depth};
        if (perform(code, i, inner))
            continue;
        if (inTry)
            failedTries.push_back(step.tryBlock);
        else if (!step.conditional)
            works = false;
    }
    return works;
}

bool PythonProcess::perform(ModuleId code, std::size_t step, const Frame& frame)
{
    const auto& statement = m_modules.steps(code)[step];
    bool works = true;
    switch (statement.kind) {
    case Step::Import:
        for (const auto& imported : m_modules.importedBy(code, step))
            works = require(imported, frame, statement.line) && works;
        break;
    case Step::Call:
        return call(code, statement.name, frame);
    case Step::LoadLibrary:
        return loadLibraries(code, statement, frame);
    case Step::AddDllDirectory:
        for (const auto& folder : m_simulation.namedFiles().folders(statement, homeOf(code), m_modules.at(code).file))
            m_process->addDllDirectory(folder);
        break;
    case Step::SetDlopenFlags:
        m_importsGlobal = statement.global || m_simulation.environment().platform.os == Os::MacOs;
        m_importsLazy = statement.lazy;
        break;
    }
    return works;
}

// The function is the file's own, or comes from a module that the file has imported.
bool PythonProcess::call(ModuleId code, const std::string& function, const Frame& frame)
{
    auto home = definesFunction(m_modules.steps(code), function) ? code : ModuleId::None;
    for (std::size_t step = 0; home == ModuleId::None && step < m_modules.steps(code).size(); ++step)
        for (const auto& imported : m_modules.importedBy(code, step))
            if (stateOf(imported.module) != State::New && !m_modules.at(imported.module).standard
                && definesFunction(m_modules.steps(imported.module), function))
                home = imported.module;
    if (home == ModuleId::None || !m_called.emplace(home, function).second)
        return true;
    return run(home, function, {frame.module, frame.guarded, frame.caught, frame.depth + 1});
}

std::string PythonProcess::homeOf(ModuleId code) const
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
    auto names = step.name.empty() || sole.empty() ? files.libraries(step, homeOf(code), m_modules.at(code).file)
                                                   : Strings{step.name};
    // A name among other words may be one choice of many, so its absence proves nothing.
    const bool isGuess = names.empty() && step.words.size() > 1;
    if (names.empty() && !sole.empty())
        names = {sole};
    bool works = true;
    for (auto& name : names) {
        const OpenRequest request{
            .name = std::move(name), .global = step.global, .lazy = step.lazy, .keepOnFailure = !frame.caught};
        const Origin origin{frame.module, code == frame.module ? step.line : 0, frame.guarded || isGuess};
        works = load(request, origin, ModuleId::None)->failures.empty() && works;
    }
    return works || isGuess;
}

LoadPtr PythonProcess::load(OpenRequest request, const Origin& origin, ModuleId imported)
{
    if (imported != ModuleId::None)
        request.module = leafOf(m_modules.at(imported).name);
    auto result = m_process->open(request);
    auto& catalog = m_simulation.catalog();
    auto binary = result.request.target;
    if (binary == BinaryId::None && request.name.contains('/'))
        binary = catalog.probe(request.name).binary;
    if (imported != ModuleId::None && result.failures.empty() && binary != BinaryId::None
        && catalog.binary(binary).defect == Defect::None && !hasInitFunction(catalog.binary(binary), request.module))
        result.failures.push_back(
            {.kind = Failure::Kind::InitMissing,
             .file = binary,
             .name = request.module,
             .message =
                 fmt::format("dynamic module does not define module export function (PyInit_{})", request.module)});

    Attempt attempt{binary, std::make_shared<Load>(std::move(result)), origin, imported};
    const auto earlier = std::ranges::find_if(m_attempts, [&](const Attempt& other) {
        return other.binary == binary && other.imported == imported
            && (binary != BinaryId::None || other.load->request.name == request.name);
    });
    if (earlier == m_attempts.end())
        return m_attempts.emplace_back(std::move(attempt)).load;
    if (!earlier->load->failures.empty()) {
        // Of the imports that keep failing, the first is the one that users meet.
        const bool failsAgain = imported != ModuleId::None && !attempt.load->failures.empty();
        if (!earlier->origin.guarded && (origin.guarded || failsAgain))
            attempt.origin = earlier->origin;
        *earlier = attempt;
    }
    return attempt.load;
}

std::set<ModuleId> PythonProcess::certainModules() const
{
    std::unordered_map<ModuleId, std::vector<ModuleId>> importsOf;
    for (const auto& [importer, module] : m_certainImports)
        if (auto& imports = importsOf[importer]; !std::ranges::contains(imports, module))
            imports.push_back(module);
    std::set<ModuleId> certain{ModuleId::None};
    for (std::vector pending{ModuleId::None}; !pending.empty();) {
        const auto& imports = importsOf[pending.back()];
        pending.pop_back();
        for (const auto module : imports)
            if (certain.insert(module).second)
                pending.push_back(module);
    }
    return certain;
}

} // namespace ldscope
