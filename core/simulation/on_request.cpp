#include "core/simulation/on_request.h"

#include "core/base/paths.h"
#include "core/environment/requirements.h"

#include <algorithm>

namespace ldscope {
namespace {

class Requester {
public:
    Requester(Simulation& simulation, BinaryId id, const BinaryResult& binary)
        : m_simulation(simulation)
        , m_modules(simulation.modules())
        , m_id(id)
        , m_binary(binary)
        , m_name(m_modules.nameOfFile(binary.path))
        , m_module(binary.module.empty() ? ModuleId::None : m_modules.find(binary.module))
    {
    }

    Tried load(const PythonProcess& home)
    {
        PythonProcess direct(home);
        Tried tried{attemptIn(direct), {}, m_module != ModuleId::None};
        // A file with a tag and no init function is a plugin, unless something imports it.
        const bool mayBeImported =
            m_binary.role == Role::Plugin && !m_name.empty() && m_modules.at(m_modules.find(m_name)).native;
        if (tried.attempt.load->failures.empty() && !mayBeImported)
            return tried;

        PythonProcess process(home);
        const auto package = enclosingPackage();
        if (package != ModuleId::None)
            process.import(package);
        if (const auto asker = askerNear(package); asker != ModuleId::None) {
            tried.seenLoaded = true;
            process.import(asker);
            tried.after = {m_modules.at(asker).name};
        } else if (package != ModuleId::None) {
            tried.after = {m_modules.at(package).name};
        }
        tried.seenLoaded = tried.seenLoaded || std::ranges::contains(process.attempts(), m_id, &Attempt::binary);
        tried.attempt = attemptIn(process);
        if (!tried.attempt.load->failures.empty())
            tryAfterDependencies(home, tried);
        return tried;
    }

private:
    Attempt attemptIn(PythonProcess& process) const
    {
        auto made = std::ranges::find(process.attempts(), m_id, &Attempt::binary);
        if (made != process.attempts().end())
            return *made;
        const auto& path = m_module == ModuleId::None ? m_binary.path : m_modules.at(m_module).file;
        return {m_id, process.open(path, m_module), {}, m_module};
    }

    ModuleId enclosingPackage() const
    {
        for (auto folder = parentPath(m_binary.path); folder.size() > 1; folder = parentPath(folder)) {
            if (std::ranges::contains(m_simulation.environment().importPath, folder))
                break;
            const auto name = m_modules.nameOfFile(joinPath(folder, "__init__.py"));
            if (!name.empty() && m_modules.at(m_modules.find(name)).kind == Module::Kind::Package)
                return m_modules.find(name);
        }
        return ModuleId::None;
    }

    bool asksForIt(ModuleId code) const
    {
        const auto& steps = m_modules.steps(code);
        const auto& file = m_modules.at(code).file;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            for (const auto& imported : m_modules.importedBy(code, i))
                if (m_modules.at(imported.module).native && m_modules.at(imported.module).name == m_name)
                    return true;
            const auto& folders = m_modules.at(m_modules.at(code).top).folders;
            if (steps[i].kind == PythonStep::Kind::LoadLibrary && !folders.empty()
                && std::ranges::contains(m_simulation.namedFiles().libraries(steps[i], folders.front(), file),
                                         m_binary.path))
                return true;
        }
        return false;
    }

    ModuleId askerNear(ModuleId package) const
    {
        for (int level = 0; level < 2 && package != ModuleId::None; ++level, package = m_modules.at(package).parent)
            for (const auto code : m_modules.sourcesIn(package))
                if (asksForIt(code))
                    return code;
        return ModuleId::None;
    }

    void tryAfterDependencies(const PythonProcess& home, Tried& tried) const
    {
        if (m_binary.package == PackageId::None)
            return;
        const auto& environment = m_simulation.environment();
        for (const auto& requirement : requirementsOf(environment, environment.package(m_binary.package))) {
            if (requirement.installed == PackageId::None
                || environment.package(requirement.installed).nativeFiles.empty())
                continue;
            for (const auto& name : environment.package(requirement.installed).topLevel) {
                PythonProcess process(home);
                process.import(m_modules.find(name));
                if (process.attempts().empty())
                    continue;
                auto attempt = attemptIn(process);
                // Fewer missing libraries bring the real cause to light, even if the load still fails.
                if (missingLibraries(attempt) < missingLibraries(tried.attempt) || attempt.load->failures.empty()) {
                    tried.attempt = std::move(attempt);
                    tried.after = {name};
                }
                if (tried.attempt.load->failures.empty())
                    return;
            }
        }
    }

    static std::ptrdiff_t missingLibraries(const Attempt& attempt)
    {
        return std::ranges::count(attempt.load->failures, Failure::Kind::LibraryMissing, &Failure::kind);
    }

    Simulation& m_simulation;
    Modules& m_modules;
    BinaryId m_id;
    const BinaryResult& m_binary;
    std::string m_name;
    ModuleId m_module;
};

} // namespace

Tried loadOnRequest(Simulation& simulation, const PythonProcess& process, BinaryId id, const BinaryResult& binary)
{
    return Requester(simulation, id, binary).load(process);
}

} // namespace ldscope
