#include "core/simulation/simulate.h"

#include "core/simulation/entry_points.h"
#include "core/simulation/observed.h"
#include "core/simulation/on_demand.h"
#include "core/simulation/path_file_code.h"
#include "core/simulation/python_abi.h"
#include "core/simulation/remaining_loads.h"
#include "core/simulation/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace ldscope {
namespace {

// Decides the order: --import, each package's own import, and then all that those do not reach.
class ImportPlanner {
public:
    explicit ImportPlanner(Simulation& simulation)
        : m_simulation(simulation)
        , m_environment(simulation.environment())
        , m_modules(simulation.modules())
        , m_verdicts(simulation)
    {
    }

    Result<SimulationResult> run(const Strings& imports)
    {
        const auto focus =
            m_environment.focus.empty() ? BinaryId::None : m_simulation.catalog().probe(m_environment.focus).binary;
        for (std::size_t i = 0; i < m_simulation.ownCount(); ++i)
            if (const auto id = static_cast<BinaryId>(i); focus == BinaryId::None || id == focus)
                m_packages.binaries[m_verdicts.ownPackage(id)].push_back(id);
        if (m_simulation.interpreter() != BinaryId::None)
            m_verdicts.record({.binary = m_simulation.interpreter(), .load = m_simulation.interpreterLoad()},
                              {.need = Need::Always, .description = "when Python starts", .program = true});
        if (auto imported = importRequested(imports); !imported)
            return std::unexpected(imported.error());
        importPackages();
        if (focus == BinaryId::None)
            skimOtherPackages();
        loadRemaining(m_simulation, m_verdicts, m_packages, m_result.missingModules);
        m_simulation.awaitReadingAhead();
        if (m_simulation.job().stopped())
            return cancelled();
        const ObservedLoads observed(m_simulation, m_verdicts, m_requested);
        m_verdicts.finish(m_result);
        observed.overrule(m_result);
        return std::move(m_result);
    }

private:
    bool belongsTo(const Attempt& attempt, const std::vector<ModuleId>& imports)
    {
        const auto isImported = [&](ModuleId id) {
            return id != ModuleId::None && std::ranges::any_of(imports, [&](ModuleId one) {
                       return m_modules.at(one).top == m_modules.at(id).top;
                   });
        };
        return isImported(attempt.binary == BinaryId::None ? attempt.origin.module
                                                           : m_verdicts.ownPackage(attempt.binary));
    }

    void recordImport(const PythonProcess& process, const std::vector<ModuleId>& imports, bool requested)
    {
        const auto certain = process.certainModules();
        PackageImport summary{.module = imports.front()};
        std::unordered_set<BinaryId> held;
        for (const auto& object : m_simulation.interpreterLoad()->group)
            held.insert(object->binary);
        for (const auto& attempt : process.attempts()) {
            const bool always = isCertain(attempt, certain);
            const bool fails = !attempt.load->failures.empty();
            if (fails && attempt.isAlternative) {
                m_packages.alternatives.insert(attempt.binary);
                continue;
            }
            // Code that tries a library by name is ready for its absence; another package's optional module is
            // recorded with that package.
            const bool isOnlyTried = attempt.binary == BinaryId::None && !attempt.raised
                && !(certain.contains(attempt.origin.module) && process.isLeftWithoutLibrary(attempt));
            if (fails && !always && (isOnlyTried || !belongsTo(attempt, imports)))
                continue;
            auto description = "during import " + m_modules.namesOf(imports);
            if (attempt.origin.line != 0)
                description +=
                    fmt::format(" ({}, line {})", m_modules.at(attempt.origin.module).name, attempt.origin.line);
            m_verdicts.record(attempt,
                              {.imports = imports,
                               .need = always ? Need::Always : Need::Optional,
                               .description = std::move(description),
                               .requested = requested});
            summary.works = summary.works && !(fails && always);
            for (const auto& object : attempt.load->group)
                if (!fails && held.insert(object->binary).second)
                    summary.objects.push_back(object);
        }
        for (const auto& absence : process.absences())
            m_result.missingModules.push_back({.absence = absence, .always = isCertain(absence.origin, certain)});
        for (const auto& raised : process.raised())
            if (isCertain(raised->origin, certain))
                m_result.raised.push_back({raised});
        if (!requested && !summary.objects.empty())
            m_result.imports.push_back(std::move(summary));
    }

    std::unexpected<Error> noSuchModule(const std::string& name) const
    {
        auto message = fmt::format("--import {}: {} has no module of that name", name, m_environment.label);
        if (const auto files = pathFilesThatEditSysPath(m_environment); !files.empty())
            message += fmt::format(", unless the code in {} adds its folder. If so, name that folder with "
                                   "--env PYTHONPATH=FOLDER",
                                   listInWords(files));
        return fail(Error::Kind::NotFound, std::move(message));
    }

    Result<void> importRequested(const Strings& names)
    {
        auto& imports = m_requested;
        for (const auto& name : names)
            if (!canBeAskedFor(m_modules, imports.emplace_back(m_modules.find(name))))
                return noSuchModule(name);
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
            for (const auto& installed : m_environment.packages)
                if (!installed.editableRoot.empty()
                    || std::ranges::any_of(installed.wheelTags,
                                           [](const std::string& tag) { return !tag.contains("-none-"); }))
                    for (const auto& name : installed.topLevel)
                        if (const auto id = m_modules.find(name); m_modules.at(id).kind == Module::Kind::Package)
                            m_packages.binaries.try_emplace(id);
        std::vector<ModuleId> packages;
        for (const auto& [package, members] : m_packages.binaries)
            if (package != ModuleId::None && (members.empty() || std::ranges::any_of(members, [&](BinaryId id) {
                                                  return suitsPlatform(m_environment.platform, m_verdicts.binary(id));
                                              })))
                packages.push_back(package);
        std::ranges::sort(packages, {}, [&](ModuleId id) { return m_modules.at(id).name; });
        for (const auto package : packages) {
            m_simulation.job().report("Replaying imports", m_packages.processes.size(), packages.size());
            auto& process = m_packages.processes.try_emplace(package, m_simulation).first->second;
            if (followsItsFramework(package))
                continue;
            importPackage(m_modules, process, package, Reach::Everything);
            importVariants(process, package);
            recordImport(process, {package}, false);
        }
    }

    // "MPI.mpich.cpython-311-….so" is one variant of the module MPI, which only the package's import hook can find.
    void importVariants(PythonProcess& process, ModuleId package)
    {
        if (!process.hasImportHooks(package))
            return;
        for (const auto id : m_packages.binaries[package]) {
            const auto& binary = m_verdicts.binary(id);
            const auto name = m_modules.nameOfFile(binary.path);
            if (binary.role != Role::Plugin || name.empty() || !hasInitFunction(*binary.facts, name)
                || m_modules.at(m_modules.find(name)).kind != Module::Kind::Absent)
                continue;
            process.import(m_modules.find(name));
            m_packages.alternatives.insert(id);
        }
    }

    // A lone extension that was built in place has no Python code of its own to import its framework first. Its users
    // do that, so it is left to be loaded on demand.
    bool followsItsFramework(ModuleId id)
    {
        const auto& module = m_modules.at(id);
        if (module.kind != Module::Kind::Extension)
            return false;
        const auto& binary = m_verdicts.binary(m_packages.binaries.at(id).front());
        return !presumedRequirements(m_simulation, binary, *PythonProcess(m_simulation).open(module.file, id)).empty();
    }

    // Packages without binaries may still load a library through ctypes, or miss an extension.
    void skimOtherPackages()
    {
        auto others = m_modules.topLevel();
        std::erase_if(others, [&](ModuleId id) { return m_packages.processes.contains(id) || isNoModule(id); });
        for (const auto id : others) {
            recordImport(*skimPackage(m_simulation, id), {id}, false);
            for (auto& raised : raisedBehindFacade(m_simulation, id))
                m_result.raised.push_back({std::move(raised), false});
        }
    }

    // Python would try /usr/bin/ld.so for `import ld`, but nobody means it to.
    bool isNoModule(ModuleId id)
    {
        const auto& module = m_modules.at(id);
        const auto file = module.native ? m_simulation.catalog().probe(module.file).binary : BinaryId::None;
        return file != BinaryId::None && m_verdicts.binary(file).role != Role::Extension;
    }

    Simulation& m_simulation;
    const Environment& m_environment;
    Modules& m_modules;
    VerdictTable m_verdicts;
    SimulationResult m_result;
    ImportedPackages m_packages;
    std::vector<ModuleId> m_requested;
};

} // namespace

bool canBeAskedFor(Modules& modules, ModuleId id)
{
    const auto parent = modules.at(id).parent;
    const bool isNativeName = parent != ModuleId::None && lastPartOf(modules.at(id).name).starts_with('_')
        && modules.at(parent).kind != Module::Kind::Absent;
    return modules.at(id).kind != Module::Kind::Absent || isNativeName || !modules.filesNamedLike(id).empty();
}

Result<SimulationResult> simulate(Simulation& simulation, const Strings& imports)
{
    return ImportPlanner(simulation).run(imports);
}

} // namespace ldscope
