#include "core/diagnosis/commands/rebuild.h"

#include "core/base/paths.h"
#include "core/diagnosis/commands/installer_commands.h"
#include "core/diagnosis/commands/shell.h"
#include "core/environment/installation/projects.h"
#include "core/environment/packages/requirements.h"
#include "core/facts/libraries.h"
#include "core/facts/table.h"

#include <algorithm>

namespace ldscope {
namespace {

const FactRow* backendNamed(std::string_view name)
{
    static const auto table = factTable("build_backends");
    return rowMatching(table, normalPackageName(name));
}

// An installer brings these by itself only into an isolated build.
Strings absentBuildTools(const Environment& environment, Strings wanted)
{
    const auto hasProgram = [&](std::string_view name) {
        return std::ranges::any_of(
            std::array{"/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"},
            [&](const char* folder) { return environment.source->isFile(joinPath(folder, name)); });
    };
    for (const auto& line : Strings(wanted)) {
        const auto* backend = backendNamed(requirementName(line));
        if (backend == nullptr)
            continue;
        for (const auto name : split(backend->at(2), ' '))
            addUnique(wanted, std::string(name));
        for (const auto name : split(backend->at(3), ' '))
            if (!hasProgram(name) && (name != "patchelf" || environment.platform.os == Os::Linux))
                addUnique(wanted, std::string(name));
    }
    std::erase_if(wanted, [](const std::string& line) { return line.starts_with('-'); });
    Strings absent;
    for (const auto& requirement : requirementsOf(environment, {.requiresDist = wanted})) {
        // What the package is to be built against must stay as it is.
        const bool isOutdatedTool = requirement.violated && backendNamed(requirement.name) != nullptr;
        if (requirement.kind == Requirement::Kind::Needed
            && (requirement.installed == PackageId::None || isOutdatedTool))
            absent.push_back(requirement.text);
    }
    return absent;
}

// setuptools links with the first two, by the language that it takes the module for. CMake and Meson go by CXX.
Strings cxxLinkSettings(Os os)
{
    const std::string link = os == Os::MacOs ? "c++ -bundle -undefined dynamic_lookup" : "c++ -shared";
    return os == Os::Windows ? Strings() : Strings{"CXX=c++", "LDSHARED=" + link, "LDCXXSHARED=" + link};
}

Strings whatToBuild(const Environment& environment, const Package& package, const std::string& version)
{
    const auto& [kind, location] = package.origin;
    const auto path = Shell(environment).path(location);
    if (!package.editableRoot.empty())
        return {"-v", "-e", path};
    if (kind == PackageOrigin::Kind::Index && !version.empty())
        return {"--no-binary", package.name, package.name + "==" + version};
    if (location.empty() || location.contains(".whl"))
        return {};
    return {location.starts_with('/') ? path : package.name + " @ " + location};
}

} // namespace

bool seemsBuiltHere(const Package& package)
{
    return package.origin.kind == PackageOrigin::Kind::Index && package.installer != Installer::Conda
        && std::ranges::all_of(package.wheelTags, [](const std::string& tag) { return tag.contains("-linux_"); });
}

Strings rebuildCommands(const Environment& environment, const Package& package, const Rebuild& how)
{
    const auto& source = *environment.source;
    const auto what = how.file.empty() ? whatToBuild(environment, package, how.version) : Strings{how.file};
    if ((package.installer != Installer::Pip && package.installer != Installer::Uv) || what.empty()
        || package.name.starts_with('-'))
        return {};
    const bool isFolder = package.origin.kind == PackageOrigin::Kind::Folder;
    const auto listed = isFolder ? buildRequirements(source, package.origin.location) : std::nullopt;
    const auto* backend = backendNamed(package.builtBy);
    const auto tools = listed.value_or(Strings{backend == nullptr ? "setuptools" : std::string(backend->at(1))});

    // An isolated build would compile against the newest release of a framework, not the installed one. And a project
    // that lists no requirements may import anything in its setup.py.
    const auto isOfFramework = [](const std::string& line) { return isFramework(requirementName(line)); };
    const bool isolated = !how.againstInstalled && package.editableRoot.empty() && (listed || !isFolder)
        && std::ranges::none_of(package.requiresDist, isOfFramework) && std::ranges::none_of(tools, isOfFramework);
    Strings commands;
    Strings arguments{"--force-reinstall", "--no-deps", "--no-cache-dir"};
    if (!isolated) {
        arguments.emplace_back("--no-build-isolation");
        if (const auto absent = absentBuildTools(environment, tools); !absent.empty())
            commands = pipInstallCommands(environment, nullptr, absent);
    }
    // setuptools would take what is left in build/ for up to date.
    if (isFolder && package.editableRoot.empty() && (backend == nullptr || backend->at(1) == "setuptools")
        && source.isDirectory(joinPath(package.origin.location, "build"))) {
        arguments.emplace_back("--config-settings=--build-option=build_ext --force");
        // Older pips run setup.py by themselves, and drop the setting.
        if (!listed && !environment.installation.usesUv)
            arguments.emplace_back("--use-pep517");
    }
    arguments.insert(arguments.end(), what.begin(), what.end());
    const auto build = pipInstallCommands(environment, &package, arguments,
                                          how.linkAsCxx ? cxxLinkSettings(environment.platform.os) : Strings());
    for (const auto& command : build)
        addUnique(commands, command);
    return build.empty() ? build : commands;
}

} // namespace ldscope
