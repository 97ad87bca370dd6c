#include "core/base/paths.h"
#include "core/diagnosis/cuda_releases.h"
#include "core/diagnosis/cuda_survey.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

template <class Matches> BinaryId findInTarget(const Analysis& analysis, Matches matches)
{
    for (const auto id : analysis.ids())
        if (const auto& binary = analysis.binary(id);
            binary.inTarget && (matches(fileName(binary.path)) || matches(binary.facts->soname)))
            return id;
    return BinaryId::None;
}

Finding againstTorch(const RuleContext& context, PackageId package, const std::string& who, const std::string& builtFor,
                     const CudaBuild& torch)
{
    const auto& installed = context.environment().package(torch.package);
    Finding finding{
        .kind = FindingKind::AcceleratorMismatch,
        .summary = fmt::format("{} was built for {}, and {} for {}.", who, builtFor, installed.label(), torch.target()),
        .fix =
            fmt::format("Install {} and {} together, from one {}, so that both are for the CPU or both for one CUDA.",
                        package == PackageId::None ? who : context.environment().package(package).name, installed.name,
                        installed.installer == Installer::Conda ? "channel" : "index"),
        .evidence = {fmt::format("{} is for {}: {}.", installed.label(), torch.target(), torch.shownBy)}};
    context.addPackage(finding, package);
    context.addPackage(finding, torch.package);
    return finding;
}

// Another major of the same library is no stand-in for it.
std::optional<Finding> otherMajor(RuleContext& context, const FailureGroup& group, const std::string& name,
                                  const CudaBuild* own)
{
    const auto stem = name.substr(0, name.find_first_of("._"));
    const auto other = findInTarget(context.analysis(), [&](std::string_view candidate) {
        return !cudaMajorOf(candidate).empty() && candidate.substr(0, candidate.find_first_of("._")) == stem;
    });
    if (cudaMajorOf(name).empty() || other == BinaryId::None || cudaMajorOf(context.name(other)) == cudaMajorOf(name))
        return std::nullopt;
    Finding finding{.kind = FindingKind::AcceleratorMismatch,
                    .severity = group.need == Need::Always ? Severity::Error : Severity::Warning,
                    .summary =
                        fmt::format("{} was built for CUDA {}, and the environment has the libraries of CUDA {}.",
                                    context.label(group.file), cudaMajorOf(name), cudaMajorOf(context.name(other))),
                    .fix = fmt::format("Install a build of it for CUDA {}, or add the libraries of CUDA {}. Do not "
                                       "link one release under the name of another.",
                                       cudaMajorOf(context.name(other)), cudaMajorOf(name)),
                    .evidence = {fmt::format("{} needs {}; there is {}.", context.name(group.file), name,
                                             context.describeFile(other))},
                    .related = {context.path(other)},
                    .cause = context.ownerKey(group.file)};
    if (own != nullptr && own->majors.size() > 1 && group.need != Need::Always) {
        finding.severity = Severity::Note;
        finding.evidence.emplace_back(
            "The package brings a library for each of several CUDA releases, and should choose one that fits.");
    }
    context.addPackage(finding, group.file);
    context.addPackage(finding, other);
    return finding;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const std::string name(fileName(group.failures.front().name));
    if (group.kind() != Failure::Kind::LibraryMissing || group.file == BinaryId::None
        || (!isCudaLibrary(name) && !isTorchGpuLibrary(name) && !isNvidiaDriver(name))
        || findInTarget(context.analysis(), [&](std::string_view candidate) { return candidate == name; })
            != BinaryId::None)
        return std::nullopt;
    const auto builds = findCudaBuilds(context);
    const auto* torch = torchAmong(builds);
    const auto package = context.owner(group.file);
    const auto found = std::ranges::find(builds, package, &CudaBuild::package);
    const auto* own = found == builds.end() ? nullptr : &*found;

    const auto& needed = context.facts(group.file).dependencies;
    const auto gpuLibrary = std::ranges::find_if(needed, isTorchGpuLibrary, &Dependency::name);
    if (torch != nullptr && torch->package != package && gpuLibrary != needed.end()) {
        const bool rocm = gpuLibrary->name.contains("hip");
        const bool hasCuda = own != nullptr && !own->majors.empty();
        if (torch->majors.empty() || rocm
            || (hasCuda && !std::ranges::includes(own->majors, torch->majors) && !isNvidiaDriver(name))) {
            auto finding = againstTorch(context, package, context.label(group.file),
                                        rocm ? "ROCm" : (hasCuda ? own->target() : "CUDA"), *torch);
            finding.evidence.push_back(
                fmt::format("{} needs {}, which is not installed.", context.name(group.file), name));
            finding.cause = context.ownerKey(group.file);
            return finding;
        }
    }
    return otherMajor(context, group, name, own);
}

// These load, since each brings its own CUDA libraries or needs none.
void surveyExtensions(RuleContext& context, const std::vector<CudaBuild>& builds)
{
    const auto* torch = torchAmong(builds);
    if (torch == nullptr || torch->majors.empty())
        return;
    for (const auto& build : builds) {
        if (!build.extendsTorch || build.isTorch || std::ranges::includes(build.majors, torch->majors))
            continue;
        const auto& package = context.environment().package(build.package);
        auto finding = againstTorch(context, build.package, package.label(), build.target(), *torch);
        finding.severity = Severity::Warning;
        finding.evidence.push_back(fmt::format("{} is for {}: {}.", package.label(), build.target(), build.shownBy));
        finding.evidence.emplace_back(build.majors.empty()
                                          ? "Its operators will refuse tensors that are on a GPU."
                                          : "A package that compares the two, as torchvision does, refuses to import.");
        finding.cause = normalPackageName(package.distribution.empty() ? package.name : package.distribution);
        context.add(std::move(finding));
    }
}

void surveyDriver(RuleContext& context, const std::vector<CudaBuild>& builds)
{
    const auto& environment = context.environment();
    if (environment.platform.os != Os::Linux || !environment.platform.hasSystem)
        return;
    for (const auto& build : builds) {
        const auto oldest = build.majors.empty() ? "" : oldestDriverFor(*build.majors.begin());
        const auto driver = oldest.empty() ? std::nullopt : findNvidiaDriver(context);
        if (!driver || driver->version.empty() || compareVersions(driver->version, oldest) >= 0)
            continue;
        Finding finding{
            .kind = FindingKind::RuntimeTooOld,
            .severity = Severity::Warning,
            .summary = fmt::format("{} was built for {}, which needs NVIDIA's driver {} or later; this one is {}.",
                                   environment.package(build.package).label(), build.target(), oldest, driver->version),
            .fix = "Update the driver, or install builds for an older CUDA. Until then, only the CPU can be used.",
            .related = {context.analysis().display(driver->path)},
            .cause = "NVIDIA's driver"};
        context.addPackage(finding, build.package);
        context.add(std::move(finding));
    }
}

void survey(RuleContext& context)
{
    const auto builds = findCudaBuilds(context);
    surveyExtensions(context, builds);
    surveyDriver(context, builds);
}

} // namespace

Rule acceleratorMismatchRule()
{
    return {Precedence::Runtime, explain, survey};
}

} // namespace ldscope
