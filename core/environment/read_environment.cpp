#include "core/base/paths.h"
#include "core/environment/bundle.h"
#include "core/environment/file_names.h"
#include "core/environment/import_path.h"
#include "core/environment/installation/read_installation.h"
#include "core/environment/layout.h"
#include "core/environment/observation.h"
#include "core/environment/packages/packages.h"
#include "core/environment/packages/requirements.h"
#include "core/environment/platform_detection.h"
#include "core/environment/platform_names.h"
#include "core/environment/scan.h"
#include "core/environment/windows_paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ldscope {
namespace {

// The environment that a file or folder is installed in. /usr does not count unless through its site-packages.
std::optional<PythonLayout> enclosingLayout(const Source& source, std::string_view path)
{
    bool inSitePackages = false;
    for (auto folder = path; folder.size() > 1; folder = parentPath(folder)) {
        inSitePackages = inSitePackages || isSitePackagesName(fileName(folder));
        const bool marked =
            source.isFile(joinPath(folder, "pyvenv.cfg")) || source.isDirectory(joinPath(folder, "conda-meta"));
        if (!marked && !inSitePackages)
            continue;
        auto layout = readLayout(source, std::string(folder));
        const auto holdsIt = [&](const std::string& site) { return isInside(path, site); };
        if (layout && (inSitePackages ? std::ranges::any_of(layout->sitePackages, holdsIt) : marked))
            return layout;
    }
    return std::nullopt;
}

// The folder from which what is in `folder` gets imported.
std::string importRootOf(const Source& source, std::string_view folder)
{
    for (auto above = folder; above.size() > 1; above = parentPath(above))
        if (isSitePackagesName(fileName(above)))
            return std::string(above);
    while (folder.size() > 1 && source.isFile(joinPath(folder, "__init__.py")))
        folder = parentPath(folder);
    return std::string(folder);
}

bool holdsDistributions(const Source& source, const std::string& folder)
{
    return isSitePackagesName(fileName(folder)) || std::ranges::any_of(source.entries(folder), [](const Entry& entry) {
               return entry.name.ends_with(".dist-info");
           });
}

// Sets the kind and the root, and finds the Python that the target is used with.
Result<std::optional<PythonLayout>> locateTarget(const Target& target, Environment& environment)
{
    const auto& source = *target.source;
    const auto asNamed = joinPath(source.realPath(parentPath(target.path)).value_or(""), fileName(target.path));
    std::optional<PythonLayout> layout;
    if (isPythonProgramName(fileName(asNamed)) && !source.isDirectory(asNamed))
        layout = layoutOfProgram(source, asNamed);
    else if (source.isDirectory(target.wheels ? joinPath(target.path, "conda-meta") : target.path))
        layout = readLayout(source, source.realPath(target.path).value_or(""));
    if (layout) {
        environment.kind = layout->kind;
        environment.root = layout->prefix;
        return layout;
    }

    const auto real = source.realPath(target.path);
    if (!real)
        return std::unexpected(real.error());
    auto bundle = target.wheels ? std::nullopt : findBundle(source, *real);
    if (bundle && !bundle->isOneFile) {
        environment.root = std::move(bundle->root);
        environment.bundle = std::move(bundle->contents);
        return std::nullopt;
    }
    environment.root = *real;
    if (source.isDirectory(*real)) {
        if (const auto& listing = source.listing(*real); !listing)
            return std::unexpected(listing.error());
        environment.kind = holdsDistributions(source, *real) ? TargetKind::SitePackages : TargetKind::Folder;
    } else {
        if (const auto file = source.open(*real); !file)
            return std::unexpected(file.error());
        environment.kind = TargetKind::Binary;
        environment.focus = *real;
        if (bundle)
            environment.unsupported = "PyInstaller has packed its libraries inside it. Check a build with --onedir, or "
                                      "start it with `ldscope run`";
        environment.root = parentPath(*real);
    }
    if (target.wheels) {
        environment.kind = TargetKind::Wheels;
        return std::nullopt;
    }
    layout = enclosingLayout(source, *real);
    if (layout && environment.kind == TargetKind::Binary)
        environment.root = layout->prefix;
    if (!layout && environment.kind == TargetKind::Folder)
        layout = readLayout(source, joinPath(*real, ".venv"));
    return layout;
}

// Where `pip install --user` installs. See _getuserbase and _get_path in Python's site module.
std::optional<std::string> userSiteFolder(const PythonLayout& layout, const Environment& environment)
{
    const auto version = layout.version.substr(0, layout.version.find('.', 2));
    std::string base = ".local";
    auto inside = fmt::format("lib/python{}{}/site-packages", version, layout.freeThreaded ? "t" : "");
    if (!layout.userSiteName.empty()) {
        base = "AppData/Roaming/Python";
        inside = layout.userSiteName + "/site-packages";
    } else if (layout.basePrefix.contains(".framework/Versions/")) {
        // Apple's own Python lies in Python3.framework, and its users' packages in either of the two folders.
        const auto own =
            fmt::format("Library/{}/{}", stemOf(fileName(parentPath(parentPath(layout.basePrefix)))), version);
        base = environment.source->isDirectory(joinPath(environment.home, own)) || layout.freeThreaded
            ? own
            : "Library/Python/" + version;
        inside = "lib/python/site-packages";
    }
    const auto chosen = valueOr(environment.variables, "PYTHONUSERBASE");
    base = chosen.empty() ? joinPath(environment.home, base)
                          : joinPath(environment.workingDirectory, fromWindowsPath(chosen));
    const auto real = environment.source->realPath(joinPath(base, inside));
    return real && !(chosen.empty() && environment.home.empty()) ? std::optional(*real) : std::nullopt;
}

// The folders of a ._pth file are plain entries of sys.path, unless the site module runs and takes them for its own.
void addListedFolders(const PythonLayout& layout, Environment& environment)
{
    for (const auto& folder : layout.listedFolders) {
        if (isSitePackagesName(fileName(folder))) {
            addUnique(environment.importPath, folder);
            addUnique(environment.sitePackages, folder);
            environment.scanRoots.push_back(folder);
        } else {
            addPythonPathFolder(environment, folder);
        }
    }
    for (const auto& site : layout.sitePackages)
        if (!layout.importsSite && !std::ranges::contains(layout.listedFolders, site))
            environment.unreadable.push_back(fmt::format(
                "{}: Python does not import from here, because {} has neither this folder nor the line `import site`",
                site, fileName(layout.pathFile)));
}

// Builds sys.path in the order of Python's own start-up: PYTHONPATH, the standard library, then the site folders.
void addPythonAndItsPaths(PythonLayout layout, Environment& environment)
{
    if (const auto home = valueOr(environment.variables, "PYTHONHOME"); !home.empty() && !layout.program.empty()
        && !layout.program.ends_with(".exe")
        && !movePythonHome(*environment.source, layout,
                           joinPath(environment.workingDirectory, split(home, ':').front())))
        environment.unsupported = fmt::format(
            "PYTHONHOME names {}, which has no standard library for this Python, so that it cannot start", home);
    if (!layout.version.empty())
        environment.interpreter = {.path = layout.program,
                                   .version = layout.version,
                                   .freeThreaded = layout.freeThreaded,
                                   .basePrefix = layout.basePrefix};
    if (layout.kind == TargetKind::Venv && layout.program.empty())
        environment.unreadable.push_back(fmt::format(
            "{}: the Python that this environment was made from is not there, so its C API is assumed", layout.prefix));

    auto& roots = environment.scanRoots;
    if (!layout.pathFile.empty())
        environment.variables.erase("PYTHONPATH");
    for (const auto& folder : pythonPathFolders(environment))
        addPythonPathFolder(environment, folder);
    for (const auto& folder : layout.standardLibrary)
        addUnique(environment.importPath, folder);
    addListedFolders(layout, environment);

    // The user's own site folder comes before a conda prefix's, and is a common source of mixed builds.
    const auto userSite = userSiteFolder(layout, environment);
    auto sites = layout.sitePackages;
    if (userSite && layout.allowsUserSite && !environment.variables.contains("PYTHONNOUSERSITE"))
        sites.insert(layout.kind == TargetKind::Venv ? sites.end() : sites.begin(), *userSite);
    sites.insert(sites.end(), layout.baseSitePackages.begin(), layout.baseSitePackages.end());
    if (!layout.importsSite)
        sites.clear();
    for (const auto& site : sites) {
        roots.push_back(site);
        std::ranges::move(addSiteFolder(environment, site), std::back_inserter(roots));
    }
    if (layout.kind != TargetKind::Python)
        roots.push_back(layout.prefix);
    else // the prefix may be all of /usr
        roots.insert(roots.end(), layout.standardLibrary.begin(), layout.standardLibrary.end());
}

// Python looks in a script's folder first, and a program may add any other. What really ran from such a folder shows
// that it was on sys.path.
void addObservedFolders(Environment& environment, const Observation& observation)
{
    auto files = observation.sources;
    const auto addIfModule = [&](const std::string& path) {
        if (path.starts_with('/') && hasAbiTag(fileName(path)))
            files.push_back(path);
    };
    std::ranges::for_each(observation.mapped, addIfModule);
    for (const auto& process : observation.processes)
        for (const auto& load : process.isTarget ? std::span(process.loads) : std::span<const ObservedLoad>())
            addIfModule(load.name);
    const auto& source = *environment.source;
    auto& importPath = environment.importPath;
    std::ptrdiff_t added = 0;
    for (const auto& file : files) {
        const auto folder = source.realPath(parentPath(file)).value_or("");
        const auto root = importRootOf(source, folder);
        const auto isKnown = [&](const std::string& known) {
            return known == root
                || (isInside(folder, known)
                    && !std::ranges::contains(std::span(importPath).first(static_cast<std::size_t>(added)), known));
        };
        if (folder.empty() || !source.isFile(file) || std::ranges::any_of(importPath, isKnown))
            continue;
        addPythonPathFolder(environment, root);
        std::rotate(importPath.begin() + added, importPath.end() - 1, importPath.end());
        ++added;
    }
}

// With no interpreter at hand, the folder's place says which Python it serves; else the modules' own tags do.
std::string inferPythonVersion(const Target& target, const Environment& environment)
{
    if (!target.pythonVersion.empty())
        return target.pythonVersion;
    if (const auto& folder = environment.importPath.front(); isSitePackagesName(fileName(folder)))
        for (const auto part : split(folder, '/'))
            if (const auto version = pythonVersionIn(part); !version.empty())
                return std::string(version);
    std::map<std::string, int> votes;
    for (const auto& path : environment.files) {
        const auto name = fileName(path);
        for (const std::string_view tag : {".cpython-3", ".cp3"})
            if (const auto at = name.find(tag); at != std::string_view::npos)
                ++votes["3." + std::string(split(name.substr(at + tag.size()), '-').front())];
    }
    return votes.empty() ? ""
                         : std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

void completeInterpreter(const Target& target, Environment& environment)
{
    if (!environment.interpreter) {
        const auto version = environment.importPath.empty() ? "" : inferPythonVersion(target, environment);
        if (!version.starts_with("3."))
            return;
        environment.interpreter = {.version = version.substr(0, version.find_first_not_of("0123456789.")),
                                   .freeThreaded = version.ends_with('t')};
    }
    auto& python = *environment.interpreter;
    const auto parts = split(python.version, '.');
    python.minor = parts.size() > 1 ? static_cast<int>(parseNumber(parts[1]).value_or(0) % 100) : 0;
    const bool isDebians =
        python.basePrefix == "/usr" && environment.source->isDirectory("/usr/share/python3/debpython");
    python.extensionSuffixes = extensionSuffixes(environment.platform, python.minor, python.freeThreaded, isDebians);
}

// A snapshot from before PYTHONPATH was scanned holds only the names of the binaries there.
void forgetUnrecordedFiles(Environment& environment)
{
    for (const auto& folder : pythonPathFolders(environment)) {
        std::erase_if(environment.files, [&](const std::string& path) {
            const auto open = [&](const std::string& real) { return environment.source->open(real); };
            return isInside(path, folder) && !isInside(path, environment.root)
                && !environment.source->realPath(path).and_then(open);
        });
    }
}

bool holdsAllRequirements(const Environment& environment)
{
    for (const auto& package : environment.packages)
        for (const auto& line : package.installer == Installer::Conda ? package.depends : package.requiresDist)
            if (!replaceAll(line, " ", "").contains("extra==") && !line.starts_with("__")
                && environment.findPackage(requirementName(line)) == PackageId::None)
                return false;
    return true;
}

} // namespace

bool isLoaderVariable(std::string_view name)
{
    static constexpr std::array names{"LD_LIBRARY_PATH", "LD_PRELOAD",       "LD_BIND_NOW",    "GLIBC_TUNABLES",
                                      "PYTHONPATH",      "PYTHONNOUSERSITE", "PYTHONUSERBASE", "PYTHONHOME",
                                      "CUDA_HOME",       "CUDA_PATH"};
    return name.starts_with("DYLD_") || std::ranges::contains(names, name);
}

Result<std::string> rootOf(const Target& target)
{
    Environment environment;
    return locateTarget(target, environment).transform([&](const auto&) { return environment.root; });
}

Result<Environment> readEnvironment(const Target& target, const Job& job)
{
    Environment environment{.source = target.source,
                            .readings = target.readings,
                            .label = target.label,
                            .variables = target.variables,
                            .workingDirectory = target.workingDirectory,
                            .home = target.home,
                            .addedByCode = target.addedByCode};
    const auto layout = locateTarget(target, environment);
    if (!layout)
        return std::unexpected(layout.error());
    if (*layout)
        addPythonAndItsPaths(**layout, environment);

    // A folder or a file outside any environment is imported from the folder above its top package.
    const auto kind = environment.kind;
    const bool isPart = kind == TargetKind::Folder || kind == TargetKind::SitePackages || kind == TargetKind::Wheels;
    const std::string folder(kind == TargetKind::Binary ? parentPath(environment.focus) : environment.root);
    if (!environment.bundle.empty()) {
        startBundle(environment);
    } else if ((isPart || kind == TargetKind::Binary) && (!*layout || !isInside(folder, (*layout)->prefix))) {
        const auto importRoot = importRootOf(*target.source, folder);
        if (holdsDistributions(*target.source, importRoot) || target.wheels)
            environment.scanRoots = addSiteFolder(environment, importRoot);
        addUnique(environment.importPath, importRoot);
        if (isPart || importRoot != folder)
            environment.scanRoots.push_back(isSitePackagesName(fileName(importRoot)) ? importRoot : folder);
    }

    environment.observation = readObservation(*target.source);
    if (environment.observation && *layout)
        addObservedFolders(environment, *environment.observation);

    scanFiles(environment, job);
    forgetUnrecordedFiles(environment);
    if (!environment.focus.empty() && !std::ranges::binary_search(environment.files, environment.focus))
        environment.files.insert(std::ranges::lower_bound(environment.files, environment.focus), environment.focus);
    environment.platform = detectPlatform(target, environment);
    if (!environment.bundle.empty() && environment.platform.os != Os::Linux)
        environment.variables.erase("LD_LIBRARY_PATH");
    completeInterpreter(target, environment);
    if (environment.unsupported.empty())
        environment.unsupported = whyUnsupported(environment);
    job.report("Reading packages");
    if (*layout && (*layout)->kind == TargetKind::Conda)
        environment.packages = readCondaPackages(environment, (*layout)->prefix, job);
    // The metadata in a bundle describes whole packages, of which it holds only the parts that it uses.
    if (environment.bundle.empty())
        readDistributions(environment, job);
    environment.complete = !target.wheels || holdsAllRequirements(environment);
    environment.installation = readInstallation(target, environment);
    if (target.gpuMachine || environment.platform.hasLinuxSystem())
        environment.gpuMachine = target.gpuMachine ? *target.gpuMachine : detectGpus(*target.source);
    if (job.stopped())
        return cancelled();
    return environment;
}

} // namespace ldscope
