#include "core/simulation/remaining_loads.h"

#include "core/base/paths.h"
#include "core/facts/plugins.h"
#include "core/simulation/cpython.h"
#include "core/simulation/hosted.h"
#include "core/simulation/on_demand.h"
#include "core/simulation/python_abi.h"
#include "core/simulation/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace ldscope {
namespace {

class RemainingLoads {
public:
    RemainingLoads(Simulation& simulation, VerdictTable& verdicts, ImportedPackages& packages,
                   const std::vector<MissingModule>& missing)
        : m_simulation(simulation)
        , m_environment(simulation.environment())
        , m_modules(simulation.modules())
        , m_verdicts(verdicts)
        , m_packages(packages)
        , m_missing(missing)
    {
    }

    void run()
    {
        std::unordered_set<std::string> needed;
        std::vector<BinaryId> rest;
        for (const auto& [package, members] : m_packages.binaries) {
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

private:
    // With no Python around them, the binaries themselves are what the user asks about.
    bool standsAlone(BinaryId id)
    {
        const bool hasPython = m_environment.interpreter && !m_environment.interpreter->path.empty();
        return m_verdicts.binary(id).path == m_environment.focus
            || (m_environment.kind == TargetKind::Folder && !hasPython && m_verdicts.ownPackage(id) == ModuleId::None);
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
        else if (m_packages.alternatives.contains(id))
            m_verdicts.leaveUnknown(id, "it is one of several variants, and its package does not take it here");
        else if (isSpareStandardModule(m_modules, binary) && !standsAlone(id))
            m_verdicts.leaveUnknown(id, "a copy of a standard module, for programs that its package builds");
        else if (binary.role == Role::Executable)
            startProgram(id);
        else if (!suitsPlatform(m_environment.platform, binary)
                 && (!standsAlone(id) || isSystemFile(m_environment, binary.path)))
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
        const bool always = std::ranges::any_of(m_missing, isAlwaysMissed) || standsAlone(id);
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
        m_verdicts.record({.binary = id, .load = process.open(path)},
                          {.imports = {importer},
                           .need = Need::Always,
                           .description = "during import " + m_modules.namesOf({importer})});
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
        const auto& process = m_packages.processes.try_emplace(package, m_simulation).first->second;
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
            context.description = "after import " + m_modules.namesOf(context.imports);
        m_verdicts.record(made.attempt, context);
    }

    Simulation& m_simulation;
    const Environment& m_environment;
    Modules& m_modules;
    VerdictTable& m_verdicts;
    ImportedPackages& m_packages;
    const std::vector<MissingModule>& m_missing;
};

} // namespace

void loadRemaining(Simulation& simulation, VerdictTable& verdicts, ImportedPackages& packages,
                   const std::vector<MissingModule>& missing)
{
    RemainingLoads(simulation, verdicts, packages, missing).run();
}

} // namespace ldscope
