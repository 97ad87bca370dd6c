#include "core/simulation/target_system.h"

#include "core/base/paths.h"
#include "core/environment/packages/packages.h"
#include "core/environment/packages/requirements.h"
#include "core/environment/platform_names.h"
#include "core/facts/table.h"
#include "core/loader/elf/loader_cache.h"

#include <algorithm>

namespace ldscope {
namespace {

bool isOfAnotherSystem(std::string_view module, Os os)
{
    return matchesFact(os == Os::Windows ? "posix|fcntl|pwd|grp|termios|resource|syslog"
                                         : "nt|msvcrt|_winapi|winreg|winsound",
                       module);
}

} // namespace

TargetSystem::TargetSystem(const Environment& environment, Modules& modules, const Ownership& ownership)
    : m_environment(environment)
    , m_modules(modules)
    , m_ownership(ownership)
    , m_windowsPaths(*environment.source)
{
    source = environment.source.get();
    platform = environment.platform;
    workingDirectory = environment.workingDirectory;
    home = environment.home;
    variables = environment.variables;
    importPath = environment.importPath;
    sitePackages = environment.sitePackages;
    if (const auto& python = environment.interpreter) {
        pythonVersion = python->version;
        executable = python->path;
        extensionSuffixes = python->extensionSuffixes;
        basePrefix = python->basePrefix;
        prefix = environment.kind == TargetKind::Venv || environment.kind == TargetKind::Conda ? environment.root
                                                                                               : basePrefix;
    }
    isConda = !basePrefix.empty() && source->isDirectory(joinPath(basePrefix, "conda-meta"));
}

python::ModuleInfo TargetSystem::findModule(std::string_view name)
{
    using enum python::ModuleInfo::Kind;
    const auto& module = m_modules.at(m_modules.find(name));
    const auto& top = m_modules.at(module.top);
    if (top.standard)
        return {.kind = isOfAnotherSystem(top.name, platform.os) ? Absent : Standard};
    if (module.kind == Module::Kind::Absent)
        return {.kind = !m_environment.complete && top.file.empty() ? Unsure : Absent};
    return {.kind = module.kind == Module::Kind::Builtin ? Unsure : Present,
            .file = module.file,
            .folders = module.folders};
}

const python::Program* TargetSystem::programOf(std::string_view module)
{
    return m_modules.programOf(m_modules.find(module));
}

python::Lookup TargetSystem::locate(std::string_view path)
{
    auto found =
        platform.os == Os::Windows ? m_windowsPaths.find(path, workingDirectory) : joinPath(workingDirectory, path);
    const auto normal = normalPath(found);
    for (const auto& folder : sitePackages) {
        if (!isInside(normal, folder))
            continue;
        // Beside a wheel on its own, a dependency that was not supplied may have its folder.
        const auto top = split(relativeTo(normal, folder), '/').front();
        return {std::move(found), m_environment.complete || (!top.empty() && source->follow(joinPath(folder, top)))};
    }
    const auto holdsIt = [&](const std::string& folder) { return isInside(normal, folder); };
    return {std::move(found),
            platform.hasSystem
                || (m_environment.complete
                    && (holdsIt(m_environment.root) || std::ranges::any_of(m_environment.importPath, holdsIt)))};
}

std::string TargetSystem::firstFile(const Strings& folders, const Strings& names)
{
    for (const auto& folder : folders)
        for (const auto& name : names)
            if (auto path = folder.empty() ? "" : locate(joinPath(folder, name)).found;
                !path.empty() && source->isFile(path))
                return path;
    return {};
}

// ctypes asks ldconfig's cache. Failing that it asks gcc and ld, which may not be installed, for libNAME.so. Alpine's
// Python searches the folders itself.
python::Lookup TargetSystem::findOnLinux(const std::string& name)
{
    if (!m_loaderCache)
        m_loaderCache = parseLoaderCache(source->readText(loaderCachePath(platform)).value_or(""), platform);
    std::string newest;
    const auto consider = [&](const std::string& file) {
        if (file.starts_with("lib" + name + '.') && compareVersions(file, newest) > 0)
            newest = file;
    };
    for (const auto& [soname, path] : *m_loaderCache)
        consider(soname);
    if (!newest.empty())
        return {newest};

    auto folders = splitPathList(valueOr(variables, "LD_LIBRARY_PATH"));
    folders.insert(folders.end(), {"/lib", "/usr/local/lib", "/usr/lib", "/usr/lib64"});
    if (platform.libc == Libc::Musl)
        for (const auto& folder : folders)
            for (const auto& entry : source->entries(folder))
                consider(entry.name);
    if (const auto linked = firstFile(folders, {"lib" + name + ".so"}); newest.empty() && !linked.empty())
        return {linked, false};
    return {newest,
            !newest.empty() || (platform.hasSystem && (platform.libc == Libc::Musl || !m_loaderCache->empty()))};
}

python::Lookup TargetSystem::findLibrary(std::string_view wanted)
{
    const std::string name(wanted);
    // conda's Python looks in its own prefix first.
    const auto own = isConda ? joinPath(basePrefix, platform.os == Os::Windows ? "Library/bin" : "lib") : "";
    if (platform.os == Os::Linux) {
        const auto found = firstFile({own}, {"lib" + name + ".so"});
        return found.empty() ? findOnLinux(name) : python::Lookup{found};
    }
    auto folders = splitPathList(valueOr(variables, platform.os == Os::Windows ? "PATH" : "DYLD_LIBRARY_PATH"));
    folders.insert(folders.begin(), own);
    if (platform.os == Os::MacOs && platform.hasSystem)
        folders.insert(folders.end(), {joinPath(home, "lib"), "/usr/local/lib"});
    const auto found = firstFile(folders,
                                 platform.os == Os::Windows ? Strings{name, name + ".dll"}
                                                            : Strings{"lib" + name + ".dylib", name + ".dylib"});
    // Neither the user's PATH on Windows nor dyld's shared cache is among the files.
    return {found, !found.empty()};
}

python::Lookup TargetSystem::versionOfDistribution(std::string_view name)
{
    const auto id = m_environment.findPackage(name);
    if (id == PackageId::None)
        return {.isSure = m_environment.complete};
    return {m_environment.package(id).version, !m_environment.package(id).distributionPath.empty()};
}

python::ListedFiles TargetSystem::filesOfDistribution(std::string_view name)
{
    constexpr std::size_t mostFiles = 500; // a loop over more would use up its statement's steps
    const auto id = m_environment.findPackage(name);
    if (id == PackageId::None)
        return {};
    const auto& package = m_environment.package(id);
    python::ListedFiles listed;
    for (auto& file : installedFiles(m_environment, package))
        listed.paths.push_back(std::move(file.path));
    listed.areAll = !listed.paths.empty() && listed.paths.size() <= mostFiles;
    if (!listed.areAll)
        listed.paths = package.nativeFiles;
    const auto site = parentPath(package.distributionPath);
    for (auto& path : listed.paths)
        if (!package.distributionPath.empty() && isInside(path, site))
            path = std::string(relativeTo(path, site));
    return listed;
}

std::string TargetSystem::versionOfOwner(std::string_view module)
{
    const auto owner = m_ownership.ownerOf(m_modules.at(m_modules.find(module)).file);
    return owner == PackageId::None ? "" : m_environment.package(owner).version;
}

int TargetSystem::comparePackageVersions(std::string_view left, std::string_view right)
{
    return ldscope::comparePackageVersions(left, right);
}

} // namespace ldscope
