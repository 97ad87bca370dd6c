#include "core/analysis/analysis.h"
#include "core/analysis/typed_paths.h"
#include "core/base/paths.h"
#include "core/environment/conda/conda_files.h"
#include "core/environment/discovery.h"
#include "core/environment/live/live_targets.h"
#include "core/environment/live/usual_environment.h"
#include "core/environment/stored/stored.h"
#include "core/environment/wheels/wheels.h"
#include "core/host/files.h"
#include "core/host/this_process.h"
#include "core/loader/dyld/shared_cache.h"
#include "core/simulation/path_file_code.h"
#include "core/source/folder_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

constexpr std::string_view wheelFolder = "/ldscope-downloads";

// The readable file or folder at `path`. A link to a file stays a link: a venv's python is one, and where it
// lies is what makes it that venv's.
Result<std::string> locate(const Source& source, const std::string& path, const std::string& typed)
{
    const auto real = source.realPath(path);
    if (!real && real.error().kind == Error::Kind::NotFound)
        return noSuchFile(typed);
    if (!real)
        return real;
    if (source.isDirectory(*real))
        return source.listing(*real).transform([&](const auto&) { return *real; });
    if (!source.isFile(*real))
        return fail(Error::Kind::Invalid, typed + ": neither a regular file nor a folder");
    return source.open(*real)
        .and_then([&](const auto&) { return source.realPath(parentPath(path)); })
        .transform([&](const std::string& folder) { return joinPath(folder, fileName(path)); });
}

Result<Target> openLocal(const Request& request, const TypedPaths& host, const Job& job)
{
    auto path = locate(*host.files, host.absolute(request.target), request.target);
    if (const auto part = path ? std::nullopt : host.partOfImage(request.target))
        return openImage(host.files, part->realPath, part->address, job);
    if (constexpr std::string_view scheme = "pid:"; !path && request.target.starts_with(scheme))
        return openProcess(request.target.substr(scheme.size()));
    if (constexpr std::string_view scheme = "kernel:"; !path && request.target.starts_with(scheme))
        return openKernel(request.target.substr(scheme.size()), request.caller);
    if (!path && path.error().kind == Error::Kind::NotFound && !request.target.contains('/')) {
        path.error().message += ", and `ldscope envs` lists no environment of that name";
        for (const auto& found : findEnvironments(request.caller))
            if (found.name == request.target)
                path = locate(*host.files, found.path, found.path);
    }
    if (const auto python =
            path ? "" : pythonOnPath(*host.files, request.target, host.workingDirectory, request.caller);
        !python.empty())
        path = locate(*host.files, python, python);
    if (path)
        path = pythonBehindShim(*host.files, *path, host.workingDirectory, request.caller);
    if (path && path->empty())
        return fail(Error::Kind::NotFound, request.target + ": pyenv has no Python of that name for this folder");
    if (!path)
        return std::unexpected(path.error());
    Target target{.source = host.files,
                  .path = *std::move(path),
                  .label = request.target,
                  .workingDirectory = host.workingDirectory,
                  .home = host.home,
                  .isLocal = true,
                  .isAdministrator = host::isAdministrator()};
    for (const auto& variable : request.caller)
        if (isLoaderVariable(variable.first))
            target.variables.insert(variable);
    if (target.path.ends_with(".py") && host.files->isFile(target.path))
        return openScript(std::move(target), request.caller);
    return target;
}

// `ssh server ldscope snapshot -o - | ldscope check -`, and a shell's <(…). Such a file can be read only once, in
// order.
bool isPiped(const std::string& typed, const TypedPaths& host)
{
    const bool isDescriptor =
        typed == "/dev/stdin" || typed.starts_with("/dev/fd/") || typed.starts_with("/proc/self/fd/");
    return (typed == "-" || isDescriptor) && !host.files->isFile(host.absolute(typed));
}

Result<Target> openPiped(const std::string& typed, const Job& job)
{
    auto bytes = host::readStream(typed, Source::textLimit, job.stop);
    if (!bytes)
        return fail(Error::Kind::Unreadable, fmt::format("{}: {}", typed, lowercase(bytes.error().message())));
    const MemoryFile file(*std::move(bytes));
    if (!isSnapshot(file))
        return fail(Error::Kind::Invalid, typed + ": only a snapshot can be read from a pipe, and this is none");
    return openSnapshot(file, typed);
}

// The part of a host path that follows `root`. The links in that part are the image's, not the host's.
std::optional<std::string> below(const TypedPaths& host, const std::string& path, const std::string& root)
{
    for (std::size_t end = 0; end < path.size();) {
        end = std::min(path.find('/', end + 1), path.size());
        if (host.files->realPath(path.substr(0, end)) == root)
            return end == path.size() ? "/" : path.substr(end);
    }
    return std::nullopt;
}

// On a Windows drive, the paths that files such as pyvenv.cfg hold start with C:.
SourcePtr withDriveLetter(SourcePtr root)
{
    const auto isWindows = [](const Entry& entry) { return equalIgnoringCase(entry.name, "Windows"); };
    if (std::ranges::any_of(root->entries("/"), isWindows))
        return overlay(std::move(root), {mountLink("/C:", "/")});
    return root;
}

Result<Target> openInSysroot(const Request& request, const TypedPaths& host, const Job& job)
{
    const auto root = host.folder(request.sysroot, "--sysroot");
    if (!root)
        return std::unexpected(root.error());
    Target target{.source = withDriveLetter(openFolder(*root))};
    const auto onHost = host.absolute(request.target);
    const auto inside = below(host, onHost, *root);
    auto path = locate(*target.source, inside.value_or(joinPath("/", request.target)), request.target);
    // Packages are yet to be installed, so they alone may come from outside.
    if (const auto outside = path || inside ? path : locate(*host.files, onHost, request.target); !path && outside) {
        const auto wheels = findWheels(host.files, *outside, job);
        if (!wheels)
            return std::unexpected(wheels.error());
        auto files = *wheels | std::views::transform(&WheelFile::path) | std::ranges::to<Strings>();
        for (const auto& package : findCondaFiles(*host.files, *outside))
            files.push_back(package.path);
        std::vector<Mount> mounts;
        for (const auto& file : files) {
            path = joinPath(wheelFolder, fileName(*outside));
            const bool isFolder = host.files->isDirectory(*outside);
            mounts.push_back({isFolder ? joinPath(*path, fileName(file)) : *path, host.files, file});
        }
        target.source = overlay(target.source, std::move(mounts));
    }
    if (!path)
        return fail(path.error().kind,
                    fmt::format("{} (inside the sysroot {})", path.error().message, request.sysroot));
    target.path = *std::move(path);
    return target;
}

Result<std::optional<Platform>> askedPlatform(const Request& request)
{
    if (request.platform.empty())
        return std::nullopt;
    const auto tag = parsePlatformTag(request.platform);
    if (!tag)
        return fail(Error::Kind::Invalid,
                    fmt::format("--platform {}: not a platform tag such as manylinux_2_28_x86_64, "
                                "musllinux_1_2_aarch64, macosx_12_0_arm64 or win_amd64",
                                request.platform));
    auto platform = tag->platform;
    platform.hasSystem = !request.sysroot.empty();
    return platform;
}

// Wheels, conda packages, images, snapshots and packed environments are files that hold a tree of their own.
Result<Target> lookInside(Target target, const Request& request, const Job& job)
{
    auto wheels = findWheels(target.source, target.path, job);
    if (!wheels)
        return std::unexpected(wheels.error());
    if (!wheels->empty())
        return installAlone(std::move(target), *std::move(wheels), !request.sysroot.empty(), job);
    if (const auto packages = findCondaFiles(*target.source, target.path); !packages.empty())
        return installAlone(target, packages, !request.sysroot.empty(), job);
    const auto real = target.source->realPath(target.path).value_or(target.path);
    const auto file = target.source->open(real);
    const bool isZip = file && ((*file)->read(0, 4) == "PK\3\4" || lowercase(target.path).ends_with(".zip"));
    if (!isZip && (!file || (!isSnapshot(**file) && !target.path.ends_with(".ldscope")))) {
        if (target.image || !mayBeImage(*target.source, real))
            return target;
        return openImage(target.source, real, {target.label}, job).transform([&](Target image) {
            image.label = target.label;
            image.platform = target.platform;
            return image;
        });
    }
    auto inner = isZip ? openPacked(target.source, real, target.label, job) : openSnapshot(**file, target.label);
    if (inner && target.platform)
        inner->platform = target.platform;
    return inner;
}

// What one --with names: a package, or from a folder the newest that fits of each project.
Result<std::vector<OpenPackage>> openWith(const TypedPaths& host, const std::string& path,
                                          const Environment& environment, const Job& job)
{
    const auto choice = findWheels(host.files, path, job).and_then([&](const std::vector<WheelFile>& wheels) {
        return chooseWheels({wheels, environment.platform, environment.interpreter});
    });
    if (!choice)
        return std::unexpected(choice.error());
    std::vector<Result<OpenPackage>> opened;
    for (const auto& file : newestCondaFiles(findCondaFiles(*host.files, path)))
        opened.push_back(openCondaPackage(host.files, file.path, job));
    for (const auto& wheel : choice->wheels)
        opened.push_back(openWheel(host.files, wheel, job));
    std::vector<OpenPackage> packages;
    for (auto& one : opened) {
        if (!one)
            return std::unexpected(one.error());
        packages.push_back(*std::move(one));
    }
    return packages;
}

Result<Target> addSdk(Target target, const Request& request, const TypedPaths& host)
{
    if (request.sdk.empty())
        return target;
    return host.folder(request.sdk, "--sdk").transform([&](const std::string& sdk) {
        target.source = overlay(target.source, {{std::string(dyld::sdkFolder), openFolder(sdk)}});
        return std::move(target);
    });
}

} // namespace

Result<Target> withPackages(Target target, const Strings& typedPaths, const Variables& caller, const Job& job)
{
    if (typedPaths.empty())
        return target;
    const TypedPaths host(caller);
    const auto environment = readStartedEnvironment(target, job);
    if (!environment)
        return std::unexpected(environment.error());
    std::vector<OpenPackage> packages;
    for (const auto& typed : typedPaths) {
        const auto path = locate(*host.files, host.absolute(typed), typed);
        if (!path)
            return fail(path.error().kind, "--with " + path.error().message);
        auto opened = openWith(host, *path, *environment, job);
        if (!opened)
            return std::unexpected(opened.error());
        if (opened->empty())
            return fail(Error::Kind::Invalid,
                        fmt::format("--with {}: neither a wheel, a conda package nor a folder of them", typed));
        std::ranges::move(*opened, std::back_inserter(packages));
    }
    return installInto(std::move(target), *environment, packages);
}

// A target is built in steps, each of which may wrap the Source of the one before: find the path, on the host or in a
// sysroot; look inside it, if it is an archive; install the packages of --with over it; mount the SDK.
Result<Target> openTarget(const Request& request, const Job& job)
{
    if (request.target.empty())
        return fail(Error::Kind::Invalid, "no target was given");
    const auto platform = askedPlatform(request);
    if (!platform)
        return std::unexpected(platform.error());
    const TypedPaths host(request.caller);
    auto found = isPiped(request.target, host) ? openPiped(request.target, job)
        : request.sysroot.empty()              ? openLocal(request, host, job)
                                               : openInSysroot(request, host, job);
    if (!found)
        return found;
    found->label = request.target;
    if (*platform)
        found->platform = *platform;
    return lookInside(*std::move(found), request, job)
        .and_then(
            [&](Target target) { return withPackages(std::move(target), request.withWheels, request.caller, job); })
        .and_then([&](Target target) { return addSdk(std::move(target), request, host); });
}

} // namespace ldscope
