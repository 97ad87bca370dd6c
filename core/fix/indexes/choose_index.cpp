#include "core/base/paths.h"
#include "core/environment/conda/conda_files.h"
#include "core/environment/packages/requirements.h"
#include "core/environment/platform_names.h"
#include "core/environment/wheels/wheel_tags.h"
#include "core/fix/indexes/release_index.h"
#include "core/host/child_process.h"

#include <fmt/format.h>

namespace ldscope::fixing {
namespace {

std::string onPath(const Analysis& analysis, std::string_view program)
{
    return host::findProgram(program, valueOr(analysis.request.caller, "PATH"));
}

// The installer must find the settings that it will find when the user pastes a command: the project's, or those of
// the working directory.
std::string directoryFor(const Analysis& analysis)
{
    const auto& project = analysis.environment.installation.project;
    return project && analysis.target.isLocal ? std::string(parentPath(project->manifest)) : "";
}

std::string pythonVersionOption(const Interpreter& python)
{
    return python.version.substr(0, python.version.find_first_not_of("0123456789."));
}

Strings pipOptionsFor(const Platform& platform, const std::optional<Interpreter>& python)
{
    Strings options;
    if (python)
        options = {"--implementation",
                   "cp",
                   "--python-version",
                   pythonVersionOption(*python),
                   "--abi",
                   fmt::format("cp3{}{}", python->minor,
                               python->freeThreaded    ? "t"
                                   : python->minor < 8 ? "m"
                                                       : "")};
    for (const auto& tag : platformTagsOf(platform))
        options.insert(options.end(), {"--platform", tag});
    return options;
}

// uv knows only these glibc releases by name, and all from 2.31 to 2.40.
std::string uvPlatformOf(const Platform& platform)
{
    const auto cpu = replaceAll(unameMachine(platform), "i386", "i686");
    if (platform.os != Os::Linux)
        return cpu + (platform.os == Os::MacOs ? "-apple-darwin" : "-pc-windows-msvc");
    if (platform.libc == Libc::Musl)
        return cpu + "-unknown-linux-musl";
    const auto parts = split(platform.version, '.');
    const auto minor = parts.size() > 1 ? parseNumber(parts[1]).value_or(28) : 28;
    return fmt::format("{}-manylinux_2_{}", cpu,
                       minor < 28       ? 17
                           : minor < 31 ? 28
                                        : std::min<std::uint64_t>(minor, 40));
}

InstallerProgram uvFor(std::string program, const Platform& platform, const std::optional<Interpreter>& python)
{
    InstallerProgram uv{.words = {std::move(program)}, .options = {"--python-platform", uvPlatformOf(platform)}};
    if (python)
        uv.options.insert(uv.options.end(), {"--python-version", pythonVersionOption(*python)});
    if (platform.os == Os::MacOs)
        uv.variables["MACOSX_DEPLOYMENT_TARGET"] = platform.version.empty() ? "14.0" : platform.version;
    return uv;
}

// `pip index` came with 21.2.
bool hasUsablePip(const Environment& environment)
{
    const auto pip = environment.findPackage("pip");
    return pip != PackageId::None && comparePackageVersions(environment.package(pip).version, "21.2") >= 0;
}

} // namespace

bool runsHere(const Analysis& analysis)
{
    const auto& environment = analysis.environment;
    return analysis.target.isLocal && environment.platform.hasSystem && analysis.request.platform.empty()
        && environment.interpreter && !environment.interpreter->path.empty();
}

Result<IndexPtr> chooseWheelIndex(const Analysis& analysis, const Platform& platform)
{
    const auto& environment = analysis.environment;
    const auto& project = environment.installation.project;
    const bool isOwn = runsHere(analysis) && platform.os == environment.platform.os;
    const bool prefersUv = environment.installation.usesUv || (project && project->tool == Project::Tool::Uv);
    const bool isPoetry = project && project->tool == Project::Tool::Poetry;
    const auto uv = onPath(analysis, "uv");
    // A module that is broken enough to be here must not keep pip from starting.
    const Variables withoutExtras{{"PYTHONPATH", ""}};
    // With -m, a file in the working directory could pass for a module of pip's.
    const auto* startPip = "import sys; sys.path[:] = filter(None, sys.path); "
                           "import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)";
    if (isOwn && !uv.empty() && (prefersUv || !hasUsablePip(environment)))
        return uvIndex({{uv}, {"--python", environment.interpreter->path}, {}, directoryFor(analysis)});
    if (isOwn && hasUsablePip(environment))
        return pipIndex({{environment.interpreter->path, "-c", startPip}, {}, withoutExtras}, isPoetry);
    // pip can be told every tag, and uv only a few systems.
    for (const auto* name : {"pip3", "pip"})
        if (const auto pip = onPath(analysis, name); !pip.empty())
            return pipIndex({{pip}, pipOptionsFor(platform, environment.interpreter), withoutExtras}, isPoetry);
    if (uv.empty())
        return fail(Error::Kind::NotFound,
                    fmt::format("No installer can list releases: {}neither pip nor uv is on PATH. Install one, or pass "
                                "--find-links with a folder of wheels.",
                                isOwn ? "the environment has no pip 21.2 or later, and " : ""));
    auto program = uvFor(uv, platform, environment.interpreter);
    program.directory = directoryFor(analysis);
    return uvIndex(std::move(program));
}

Result<IndexPtr> chooseCondaIndex(const Analysis& analysis, const std::string& cache)
{
    const auto& environment = analysis.environment;
    const auto& own = environment.installation.condaTool;
    Strings programs{onPath(analysis, environment.installation.project ? "pixi" : fileName(own))};
    if (analysis.target.isLocal && own.starts_with('/'))
        programs.push_back(own);
    // In a shell, conda and mamba are often functions, which find their programs through these.
    for (const auto* variable : {"MAMBA_EXE", "CONDA_EXE"})
        programs.push_back(valueOr(analysis.request.caller, variable));
    for (const auto* name : {"micromamba", "mamba", "conda", "pixi"})
        programs.push_back(onPath(analysis, name));
    // pixi installs what it fetches, which it can do only for this machine.
    std::erase_if(programs, [&](const std::string& path) {
        return path.empty() || !host::statusOf(path) || (fileName(path) == "pixi" && !runsHere(analysis));
    });
    if (programs.empty())
        return fail(Error::Kind::NotFound,
                    "No installer can list conda packages: none of micromamba, mamba and conda "
                    "is on PATH. Install one, or pass --find-links with a folder of packages.");
    InstallerProgram tool{.words = {programs.front()}, .directory = directoryFor(analysis), .cache = cache};
    if (environment.platform.os == Os::MacOs)
        tool.variables["CONDA_OVERRIDE_OSX"] =
            environment.platform.version.empty() ? "14.0" : environment.platform.version;
    return condaIndex(std::move(tool), condaSubdir(environment.platform));
}

} // namespace ldscope::fixing
