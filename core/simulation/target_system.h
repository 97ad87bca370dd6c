#pragma once

#include "core/environment/packages/ownership.h"
#include "core/environment/windows_paths.h"
#include "core/python/host.h"
#include "core/simulation/modules.h"

namespace ldscope {

// Answers evaluated Python code from the target's files.
class TargetSystem final : public python::System {
public:
    TargetSystem(const Environment& environment, Modules& modules, const Ownership& ownership);

    python::ModuleInfo findModule(std::string_view name) override;
    const python::Program* programOf(std::string_view module) override;
    python::Lookup locate(std::string_view path) override;
    python::Lookup findLibrary(std::string_view name) override;
    python::Lookup versionOfDistribution(std::string_view name) override;
    python::ListedFiles filesOfDistribution(std::string_view name) override;
    std::string versionOfOwner(std::string_view module) override;
    int comparePackageVersions(std::string_view left, std::string_view right) override;

private:
    std::string firstFile(const Strings& folders, const Strings& names);
    python::Lookup findOnLinux(const std::string& name);

    const Environment& m_environment;
    Modules& m_modules;
    const Ownership& m_ownership;
    WindowsPaths m_windowsPaths;
    std::optional<StringMap<std::string>> m_loaderCache;
};

} // namespace ldscope
