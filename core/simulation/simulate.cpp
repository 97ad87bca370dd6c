#include "core/simulation/simulate.h"

#include "core/base/paths.h"
#include "core/simulation/on_request.h"
#include "core/simulation/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace ldscope {
namespace {

// Decides the order: --import, each package's own import, the modules that those do not reach, programs,
// and at last the libraries that nothing has loaded.
class ImportPlanner {
public:
    explicit ImportPlanner(Simulation& simulation)
        : m_simulation(simulation)
        , m_environment(simulation.environment())
        , m_modules(simulation.modules())
        , m_verdicts(simulation)
        , m_emptyProcess(makeProcess(simulation.catalog()))
    {
    }

    Result<SimulationResult> run(const Strings& imports)
    {
        const auto focus =
            m_environment.focus.empty() ? BinaryId::None : m_simulation.catalog().probe(m_environment.focus).binary;
        for (std::size_t i = 0; i < m_simulation.ownCount(); ++i)
            if (const auto id = static_cast<BinaryId>(i); focus == BinaryId::None || id == focus)
                m_subjects[m_verdicts.home(id)].push_back(id);
        if (m_simulation.interpreter() != BinaryId::None)
            m_verdicts.record({m_simulation.interpreter(), m_simulation.interpreterLoad()},
                              {.need = Need::Always, .context = "when Python starts", .program = true});
        if (auto imported = importRequested(imports); !imported)
            return std::unexpected(imported.error());
        importPackages();
        if (focus == BinaryId::None)
            skimOtherPackages();
        judgeTheRest();
        if (m_simulation.job().stopped())
            return cancelled();
        m_verdicts.finish(m_judgement);
        return std::move(m_judgement);
    }

private:
    std::string namesOf(const std::vector<ModuleId>& imports) const
    {
        Strings names;
        for (const auto id : imports)
            names.push_back(m_modules.at(id).name);
        return join(names, ", ");
    }

    bool belongsTo(const Attempt& attempt, const std::vector<ModuleId>& imports)
    {
        const auto isImported = [&](ModuleId id) {
            return id != ModuleId::None && std::ranges::any_of(imports, [&](ModuleId one) {
                       return m_modules.at(one).top == m_modules.at(id).top;
                   });
        };
        return isImported(attempt.binary == BinaryId::None ? attempt.origin.module : m_verdicts.home(attempt.binary));
    }

    void recordImport(const PythonProcess& process, const std::vector<ModuleId>& imports, bool requested)
    {
        const auto certain = process.certainModules();
        PackageImport summary{imports.front()};
        std::unordered_set<BinaryId> held;
        for (const auto& object : m_simulation.interpreterLoad()->group)
            held.insert(object->binary);
        for (const auto& attempt : process.attempts()) {
            const bool always = isCertain(attempt, certain);
            const bool fails = !attempt.load->failures.empty();
            // Code that tries a library by name is ready for its absence; another package's optional module is
            // judged with that package.
            if (fails && !always && (attempt.binary == BinaryId::None || !belongsTo(attempt, imports)))
                continue;
            auto context = "during import " + namesOf(imports);
            if (attempt.origin.line != 0)
                context += fmt::format(" ({}, line {})", m_modules.at(attempt.origin.module).name, attempt.origin.line);
            m_verdicts.record(attempt,
                              {imports, always ? Need::Always : Need::Optional, std::move(context), requested});
            summary.works = summary.works && !(fails && always);
            for (const auto& object : attempt.load->group)
                if (!fails && held.insert(object->binary).second)
                    summary.objects.push_back(object);
        }
        for (const auto& absence : process.absences())
            m_judgement.missingModules.push_back({absence, isCertain(absence.origin, certain)});
        if (!requested && !summary.objects.empty())
            m_judgement.imports.push_back(std::move(summary));
    }

    Result<void> importRequested(const Strings& names)
    {
        std::vector<ModuleId> imports;
        for (const auto& name : names) {
            const auto id = imports.emplace_back(m_modules.find(name));
            const auto leaf = name.substr(name.rfind('.') + 1);
            const bool isNativeName = m_modules.at(id).parent != ModuleId::None && leaf.starts_with('_')
                && m_modules.at(m_modules.at(id).parent).kind != Module::Kind::Absent;
            if (m_modules.at(id).kind == Module::Kind::Absent && m_modules.filesNamedLike(id).empty() && !isNativeName)
                return fail(Error::Kind::NotFound,
                            fmt::format("--import {}: {} has no module of that name", name, m_environment.label));
        }
        if (imports.empty())
            return {};
        m_modules.prefetch(imports, Reach::Everything, m_simulation.job());
        PythonProcess process(m_simulation);
        for (const auto id : imports)
            process.import(id);
        recordImport(process, imports, true);
        return {};
    }

    void importPackages()
    {
        // A package that lists or should have built a module is worth following even with no binary left.
        if (m_environment.focus.empty())
            for (const auto& package : m_environment.packages)
                if (!package.editableRoot.empty() || std::ranges::any_of(package.wheelTags, [](const std::string& tag) {
                        return !tag.contains("-none-");
                    }))
                    for (const auto& name : package.topLevel)
                        if (const auto id = m_modules.find(name); m_modules.at(id).kind == Module::Kind::Package)
                            m_subjects[id];
        std::vector<ModuleId> homes;
        for (const auto& [home, members] : m_subjects)
            if (home != ModuleId::None
                && (members.empty() || std::ranges::any_of(members, [&](BinaryId id) { return suitsPlatform(id); })))
                homes.push_back(home);
        std::ranges::sort(homes, {}, [&](ModuleId id) { return m_modules.at(id).name; });
        m_modules.prefetch(homes, Reach::Everything, m_simulation.job());
        for (const auto home : homes) {
            m_simulation.job().report("Replaying imports", m_processes.size(), homes.size());
            auto& process = m_processes.try_emplace(home, m_simulation).first->second;
            process.import(home);
            recordImport(process, {home}, false);
        }
    }

    void skimOtherPackages()
    {
        auto others = m_modules.topLevel();
        std::erase_if(others, [&](ModuleId id) { return m_processes.contains(id); });
        m_modules.prefetch(others, Reach::Surface, m_simulation.job());
        for (const auto id : others) {
            PythonProcess process(m_simulation);
            process.import(id, Reach::Surface);
            recordImport(process, {id}, false);
        }
    }

    // Pure packages carry launchers and helpers for other systems, under names that say so.
    bool suitsPlatform(BinaryId id)
    {
        const auto& binary = m_verdicts.binary(id);
        const auto name = lowercase(fileName(binary.path));
        const auto os = m_environment.platform.os;
        if (binary.role == Role::Extension || binary.facts->format == m_environment.platform.format())
            return true;
        if (name.ends_with(".dll") || name.ends_with(".pyd"))
            return os == Os::Windows;
        return name.ends_with(".dylib") ? os == Os::MacOs : os != Os::Windows && binary.role != Role::Executable;
    }

    // With no Python around them, the binaries themselves are what the user asks about.
    bool standsAlone(BinaryId id)
    {
        const bool hasPython = m_environment.interpreter && !m_environment.interpreter->path.empty();
        return m_verdicts.binary(id).path == m_environment.focus
            || (m_environment.kind == TargetKind::Folder && !hasPython && m_verdicts.home(id) == ModuleId::None);
    }

    void judgeTheRest()
    {
        std::unordered_set<std::string> needed;
        std::vector<BinaryId> rest;
        for (const auto& [home, members] : m_subjects) {
            for (const auto id : members) {
                rest.push_back(id);
                for (const auto& dependency : m_verdicts.binary(id).facts->dependencies)
                    needed.insert(lowercase(fileName(dependency.name)));
            }
        }
        // A library may inherit a search path from what needs it, so those that nothing needs go first.
        const auto turn = [&](BinaryId id) {
            const auto& binary = m_verdicts.binary(id);
            if (binary.role == Role::Extension || binary.role == Role::Executable)
                return binary.role == Role::Extension ? 0 : 1;
            return needed.contains(lowercase(fileName(binary.path)))
                    || needed.contains(lowercase(fileName(binary.facts->soname)))
                ? 3
                : 2;
        };
        std::vector<std::pair<int, BinaryId>> order;
        order.reserve(rest.size());
        for (const auto id : rest)
            order.emplace_back(turn(id), id);
        std::ranges::sort(order);
        for (std::size_t i = 0; i < order.size() && !m_simulation.job().stopped(); ++i) {
            m_simulation.job().report("Binding symbols", i, order.size());
            judgeOne(order[i].second);
        }
    }

    void judgeOne(BinaryId id)
    {
        const auto& binary = m_verdicts.binary(id);
        const bool isSettled = binary.role == Role::Extension
            ? m_verdicts.wasLoadedAtHome(id)
            : m_verdicts.wasLoaded(id) && (binary.need != Need::Unused || binary.verdict == Verdict::Loads);
        if (isSettled)
            return;
        if (binary.role == Role::Archive)
            m_verdicts.leaveUnknown(id, "a static library is linked, never loaded");
        else if (binary.role == Role::Executable)
            startProgram(id);
        else if (!suitsPlatform(id) && !standsAlone(id))
            m_verdicts.leaveUnknown(id, "it is for another system, and nothing here loads it");
        else if (binary.role == Role::Extension && !binary.module.empty() && !isWhatPythonFinds(id))
            judgeOverlooked(id);
        else
            loadUnreached(id);
    }

    void startProgram(BinaryId id)
    {
        const auto& facts = *m_verdicts.binary(id).facts;
        const auto& platform = m_environment.platform;
        auto& catalog = m_simulation.catalog();
        const auto& loader = facts.elf.interpreter;
        if (facts.format != platform.format() || facts.machine != platform.machine || facts.defect != Defect::None)
            m_verdicts.leaveUnknown(id, "a program for another system");
        else if (platform.hasSystem && !loader.empty() && catalog.probe(loader).binary == BinaryId::None)
            m_verdicts.leaveUnknown(id, fmt::format("a program for a system that has {}", loader));
        else
            m_verdicts.record({id, std::make_shared<Load>(m_emptyProcess->clone()->start(id))},
                              {.need = needOfProgram(id), .context = "as a program of its own", .program = true});
    }

    // A program inside a package is started by that package's code, which may set its search path first.
    Need needOfProgram(BinaryId id)
    {
        if (standsAlone(id))
            return Need::Always;
        return parentPath(m_verdicts.binary(id).path) == joinPath(m_environment.root, "bin") ? Need::Optional
                                                                                             : Need::Unused;
    }

    bool isWhatPythonFinds(BinaryId id)
    {
        const auto& module = m_modules.at(m_modules.find(m_verdicts.binary(id).module));
        return module.native && m_simulation.catalog().probe(module.file).binary == id;
    }

    void judgeOverlooked(BinaryId id)
    {
        const auto& binary = m_verdicts.binary(id);
        const auto module = m_modules.find(binary.module);
        const auto& found = m_modules.at(module);
        if (found.native || !hasForeignTag(m_modules, binary)) {
            m_verdicts.leaveUnknown(
                id,
                fmt::format("import {} finds {} first", binary.module,
                            displayPath(m_environment, found.file.empty() ? "another package" : found.file)));
            return;
        }
        Load load;
        load.failures.push_back({.kind = Failure::Kind::ForeignAbiTag,
                                 .file = id,
                                 .name = binary.module,
                                 .message = fmt::format("No module named '{}'", binary.module)});
        const auto isAlwaysMissed = [&](const MissingModule& missing) {
            return missing.always && missing.absence.module == module;
        };
        const bool always = std::ranges::any_of(m_judgement.missingModules, isAlwaysMissed) || standsAlone(id);
        const auto home = m_verdicts.home(id);
        m_verdicts.record({id, std::make_shared<Load>(std::move(load)), {}, module},
                          {home == ModuleId::None ? std::vector<ModuleId>{} : std::vector{home},
                           always ? Need::Always : Need::Optional, "on import " + binary.module});
    }

    void loadUnreached(BinaryId id)
    {
        const auto home = m_verdicts.home(id);
        const auto& process = m_processes.try_emplace(home, m_simulation).first->second;
        const auto tried = loadOnRequest(m_simulation, process, id, m_verdicts.binary(id));
        Setting setting{.need = tried.seenLoaded ? Need::Optional : Need::Unused, .context = "in a fresh interpreter"};
        if (standsAlone(id))
            setting.need = Need::Always;
        if (home != ModuleId::None)
            setting.imports = {home};
        for (const auto& name : tried.after)
            if (m_modules.find(name) != home)
                setting.imports.push_back(m_modules.find(name));
        if (!setting.imports.empty())
            setting.context = "after import " + namesOf(setting.imports);
        m_verdicts.record(tried.attempt, setting);
    }

    Simulation& m_simulation;
    const Environment& m_environment;
    Modules& m_modules;
    VerdictTable m_verdicts;
    std::unique_ptr<Process> m_emptyProcess; // its copies share the loader's cache
    SimulationResult m_judgement;
    std::map<ModuleId, std::vector<BinaryId>> m_subjects; // by home
    std::map<ModuleId, PythonProcess> m_processes;        // with that home imported
};

} // namespace

Result<SimulationResult> simulate(Simulation& simulation, const Strings& imports)
{
    return ImportPlanner(simulation).run(imports);
}

} // namespace ldscope
