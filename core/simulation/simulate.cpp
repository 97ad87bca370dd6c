#include "core/simulation/simulate.h"

#include "core/base/paths.h"
#include "core/facts/plugins.h"
#include "core/simulation/cpython.h"
#include "core/simulation/entry_points.h"
#include "core/simulation/hosted.h"
#include "core/simulation/on_demand.h"
#include "core/simulation/python_abi.h"
#include "core/simulation/roles.h"
#include "core/simulation/verdict_table.h"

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
    {
    }

    Result<SimulationResult> run(const Strings& imports)
    {
        const auto focus =
            m_environment.focus.empty() ? BinaryId::None : m_simulation.catalog().probe(m_environment.focus).binary;
        for (std::size_t i = 0; i < m_simulation.ownCount(); ++i)
            if (const auto id = static_cast<BinaryId>(i); focus == BinaryId::None || id == focus)
                m_binaries[m_verdicts.ownPackage(id)].push_back(id);
        if (m_simulation.interpreter() != BinaryId::None)
            m_verdicts.record({.binary = m_simulation.interpreter(), .load = m_simulation.interpreterLoad()},
                              {.need = Need::Always, .description = "when Python starts", .program = true});
        if (auto imported = importRequested(imports); !imported)
            return std::unexpected(imported.error());
        importPackages();
        if (focus == BinaryId::None)
            skimOtherPackages();
        loadTheRest();
        if (m_simulation.job().stopped())
            return cancelled();
        m_verdicts.finish(m_result);
        return std::move(m_result);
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
                m_alternatives.insert(attempt.binary);
                continue;
            }
            // Code that tries a library by name is ready for its absence; another package's optional module is
            // recorded with that package.
            const bool isOnlyTried = attempt.binary == BinaryId::None && !attempt.raised
                && !(certain.contains(attempt.origin.module) && process.isLeftWithoutLibrary(attempt));
            if (fails && !always && (isOnlyTried || !belongsTo(attempt, imports)))
                continue;
            auto description = "during import " + namesOf(imports);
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

    Result<void> importRequested(const Strings& names)
    {
        std::vector<ModuleId> imports;
        for (const auto& name : names) {
            const auto id = imports.emplace_back(m_modules.find(name));
            const bool isNativeName = m_modules.at(id).parent != ModuleId::None && lastPartOf(name).starts_with('_')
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
            for (const auto& installed : m_environment.packages)
                if (!installed.editableRoot.empty()
                    || std::ranges::any_of(installed.wheelTags,
                                           [](const std::string& tag) { return !tag.contains("-none-"); }))
                    for (const auto& name : installed.topLevel)
                        if (const auto id = m_modules.find(name); m_modules.at(id).kind == Module::Kind::Package)
                            m_binaries.try_emplace(id);
        std::vector<ModuleId> packages;
        for (const auto& [package, members] : m_binaries)
            if (package != ModuleId::None
                && (members.empty() || std::ranges::any_of(members, [&](BinaryId id) { return suitsPlatform(id); })))
                packages.push_back(package);
        std::ranges::sort(packages, {}, [&](ModuleId id) { return m_modules.at(id).name; });
        m_modules.prefetch(packages, Reach::Everything, m_simulation.job());
        for (const auto package : packages) {
            m_simulation.job().report("Replaying imports", m_processes.size(), packages.size());
            auto& process = m_processes.try_emplace(package, m_simulation).first->second;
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
        for (const auto id : m_binaries[package]) {
            const auto& binary = m_verdicts.binary(id);
            const auto name = m_modules.nameOfFile(binary.path);
            if (binary.role != Role::Plugin || name.empty() || !hasInitFunction(*binary.facts, name)
                || m_modules.at(m_modules.find(name)).kind != Module::Kind::Absent)
                continue;
            process.import(m_modules.find(name));
            m_alternatives.insert(id);
        }
    }

    // A lone extension that was built in place has no Python code of its own to import its framework first. Its users
    // do that, so it is left to be loaded on demand.
    bool followsItsFramework(ModuleId id)
    {
        const auto& module = m_modules.at(id);
        if (module.kind != Module::Kind::Extension)
            return false;
        const auto& binary = m_verdicts.binary(m_binaries.at(id).front());
        return !presumedRequirements(m_simulation, binary, *PythonProcess(m_simulation).open(module.file, id)).empty();
    }

    // Packages without binaries may still load a library through ctypes, or miss an extension.
    void skimOtherPackages()
    {
        auto others = m_modules.topLevel();
        std::erase_if(others, [&](ModuleId id) { return m_processes.contains(id) || isNoModule(id); });
        m_modules.prefetch(others, Reach::Surface, m_simulation.job());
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

    // Pure packages carry launchers and helpers for other systems, under names that say so.
    bool suitsPlatform(BinaryId id)
    {
        const auto& binary = m_verdicts.binary(id);
        const auto name = lowercase(fileName(binary.path));
        const auto os = m_environment.platform.os;
        if (binary.role == Role::Extension || binary.facts->format == m_environment.platform.format())
            return true;
        if (name.ends_with(".dll") || name.ends_with(".pyd") || name.ends_with(".exe"))
            return os == Os::Windows;
        return name.ends_with(".dylib") ? os == Os::MacOs : os != Os::Windows && binary.role != Role::Executable;
    }

    // With no Python around them, the binaries themselves are what the user asks about.
    bool standsAlone(BinaryId id)
    {
        const bool hasPython = m_environment.interpreter && !m_environment.interpreter->path.empty();
        return m_verdicts.binary(id).path == m_environment.focus
            || (m_environment.kind == TargetKind::Folder && !hasPython && m_verdicts.ownPackage(id) == ModuleId::None);
    }

    void loadTheRest()
    {
        std::unordered_set<std::string> needed;
        std::vector<BinaryId> rest;
        for (const auto& [package, members] : m_binaries) {
            for (const auto id : members) {
                rest.push_back(id);
                for (const auto& dependency : m_verdicts.binary(id).facts->dependencies)
                    needed.insert(lowercase(fileName(dependency.name)));
            }
        }
        // A library may inherit a search path from what needs it, so those that nothing needs go first.
        enum class Turn : std::uint8_t { Extension, Program, TopLibrary, NeededLibrary };
        const auto turn = [&](BinaryId id) {
            const auto& binary = m_verdicts.binary(id);
            if (binary.role == Role::Extension)
                return Turn::Extension;
            if (binary.role == Role::Executable)
                return Turn::Program;
            const bool isNeeded = needed.contains(lowercase(fileName(binary.path)))
                || needed.contains(lowercase(fileName(binary.facts->soname)));
            return isNeeded ? Turn::NeededLibrary : Turn::TopLibrary;
        };
        std::vector<std::pair<Turn, BinaryId>> order;
        order.reserve(rest.size());
        for (const auto id : rest)
            order.emplace_back(turn(id), id);
        std::ranges::sort(order);
        for (std::size_t i = 0; i < order.size() && !m_simulation.job().stopped(); ++i) {
            m_simulation.job().report("Binding symbols", i, order.size());
            loadIfUnsettled(order[i].second);
        }
    }

    void loadIfUnsettled(BinaryId id)
    {
        const auto& binary = m_verdicts.binary(id);
        const bool isSettled = binary.role == Role::Extension
            ? m_verdicts.wasOpenedByOwnPackage(id)
            : m_verdicts.wasLoaded(id) && (binary.need != Need::Unused || binary.verdict == Verdict::Loads);
        if (isSettled)
            return;
        if (binary.role == Role::Archive)
            m_verdicts.leaveUnknown(id, "a static library is linked, never loaded");
        else if (m_alternatives.contains(id))
            m_verdicts.leaveUnknown(id, "it is one of several variants, and its package does not take it here");
        else if (isSpareStandardModule(m_modules, binary) && !standsAlone(id))
            m_verdicts.leaveUnknown(id, "a copy of a standard module, for programs that its package builds");
        else if (binary.role == Role::Executable)
            startProgram(id);
        else if (!suitsPlatform(id) && (!standsAlone(id) || isSystemFile(m_environment, binary.path)))
            m_verdicts.leaveUnknown(id, "it is for another system, and nothing here loads it");
        else if (binary.role == Role::Extension && !binary.module.empty() && !isWhatPythonFinds(id))
            recordOverlooked(id);
        else if (!loadWithImporter(id))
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
            m_verdicts.record(
                {.binary = id, .load = std::make_shared<Load>(m_simulation.emptyProcess().clone()->start(id))},
                {.need = needOfProgram(id), .description = "as a program of its own", .program = true});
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

    // An extension that an import of its name does not find: another file hides it, or its tag is foreign.
    void recordOverlooked(BinaryId id)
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
        const auto isAlwaysMissed = [&](const MissingModule& missing) {
            return missing.always && missing.absence.module == module;
        };
        const bool always = std::ranges::any_of(m_result.missingModules, isAlwaysMissed) || standsAlone(id);
        m_verdicts.record(
            {.binary = id, .load = std::make_shared<Load>(importOfForeignTag(id, binary.module)), .imported = module},
            {.imports = ownPackageAsImports(id),
             .need = always ? Need::Always : Need::Optional,
             .description = "on import " + binary.module});
    }

    std::vector<ModuleId> ownPackageAsImports(BinaryId id)
    {
        const auto package = m_verdicts.ownPackage(id);
        return package == ModuleId::None ? std::vector<ModuleId>{} : std::vector{package};
    }

    // For a plugin that a package's native code loads from a folder whenever that package is imported.
    bool loadWithImporter(BinaryId id)
    {
        const auto& path = m_verdicts.binary(id).path;
        const auto habit = pluginHabitOf(path);
        const auto importer = habit && !habit->importer.empty() ? m_modules.find(habit->importer) : ModuleId::None;
        if (importer == ModuleId::None || m_modules.at(importer).file.empty())
            return false;
        PythonProcess process(m_simulation);
        process.import(importer);
        m_verdicts.record(
            {.binary = id, .load = process.open(path)},
            {.imports = {importer}, .need = Need::Always, .description = "during import " + namesOf({importer})});
        return true;
    }

    // Nothing asks for the plugins of a package whose modules all fail. One with no modules serves other packages.
    bool hasWorkingModule(PackageId package)
    {
        bool hasModules = false;
        for (std::size_t i = 0; i < m_simulation.ownCount(); ++i) {
            const auto& binary = m_verdicts.binary(static_cast<BinaryId>(i));
            if (binary.role != Role::Extension || binary.package != package)
                continue;
            if (binary.verdict != Verdict::Fails)
                return true;
            hasModules = true;
        }
        return !hasModules;
    }

    void loadUnreached(BinaryId id)
    {
        const auto package = m_verdicts.ownPackage(id);
        const auto& process = m_processes.try_emplace(package, m_simulation).first->second;
        const auto made = loadOnDemand(m_simulation, process, id, m_verdicts.binary(id));
        LoadContext context{.imports = ownPackageAsImports(id),
                            .need = made.seenLoaded ? Need::Optional : Need::Unused,
                            .description = "in a fresh interpreter"};
        if (const auto habit = pluginHabitOf(m_verdicts.binary(id).path);
            habit && habit->importer.empty() && hasWorkingModule(m_verdicts.binary(id).package))
            context.need = Need::Optional;
        if (standsAlone(id) && !mayHaveHost(m_simulation, id, *made.attempt.load))
            context.need = Need::Always;
        for (const auto& name : made.after)
            if (m_modules.find(name) != package)
                context.imports.push_back(m_modules.find(name));
        if (!context.imports.empty())
            context.description = "after import " + namesOf(context.imports);
        m_verdicts.record(made.attempt, context);
    }

    Simulation& m_simulation;
    const Environment& m_environment;
    Modules& m_modules;
    VerdictTable m_verdicts;
    SimulationResult m_result;
    std::set<BinaryId> m_alternatives;
    std::map<ModuleId, std::vector<BinaryId>> m_binaries; // the binaries to give a verdict, by their own package
    std::map<ModuleId, PythonProcess> m_processes;        // each with that package imported
};

} // namespace

Result<SimulationResult> simulate(Simulation& simulation, const Strings& imports)
{
    return ImportPlanner(simulation).run(imports);
}

} // namespace ldscope
