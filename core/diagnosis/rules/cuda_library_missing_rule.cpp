#include "core/base/paths.h"
#include "core/diagnosis/cuda_releases.h"
#include "core/diagnosis/cuda_survey.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

// A CUDA build that lacks the libraries to run.
namespace ldscope {
namespace {

// Off the search path, or deleted from its package: other rules explain those.
bool wasInstalled(const Environment& environment, std::string_view name)
{
    const auto isIt = [&](const std::string& path) { return equalIgnoringCase(fileName(path), name); };
    const auto listsIt = [&](const Package& package) { return std::ranges::any_of(package.nativeFiles, isIt); };
    return std::ranges::any_of(environment.files, isIt) || std::ranges::any_of(environment.packages, listsIt);
}

std::string copyInToolkits(const Environment& environment, std::string_view name)
{
    for (const auto& toolkit : findCudaToolkits(environment))
        for (const auto& folder : toolkit.libraryFolders)
            if (auto path = joinPath(folder, name); environment.source->isFile(path))
                return path;
    return {};
}

void proposeInstalling(const RuleContext& context, Finding& finding, PackageId package)
{
    if (package == PackageId::None)
        return;
    const auto& environment = context.environment();
    Strings absent;
    for (const auto& requirement : requirementsOf(environment, environment.package(package))) {
        const auto name = normalPackageName(requirement.name);
        const bool ofCuda =
            name.starts_with("nvidia-") || name.starts_with("cud") || name.starts_with("libcu") || name == "nccl";
        if (ofCuda && requirement.kind == Requirement::Kind::Needed && requirement.installed == PackageId::None) {
            finding.evidence.push_back(describeViolation(environment, package, requirement));
            absent.push_back(requirement.conda ? requirement.name + requirement.range : requirement.text);
        }
    }
    if (!absent.empty()) {
        finding.fix = fmt::format("Install the CUDA packages that {} requires.", environment.package(package).label());
        addCommand(finding, installCommand(environment, package, absent));
    }
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& environment = context.environment();
    const std::string name(fileName(group.failures.front().name));
    if (group.kind() != Failure::Kind::LibraryMissing || group.file == BinaryId::None || !isCudaLibrary(name)
        || wasInstalled(environment, name))
        return std::nullopt;
    const auto who = context.label(group.file);
    Finding finding{.kind = FindingKind::CudaToolkitIncomplete,
                    .severity = group.need == Need::Always ? Severity::Error : Severity::Warning,
                    .summary =
                        fmt::format("{} is a CUDA build, and CUDA libraries that it needs are not installed.", who),
                    .fix = fmt::format("Install those libraries into the environment, or the CPU build of {}.", who),
                    .cause = context.ownerKey(group.file)};
    if (group.need != Need::Always) {
        finding.summary = fmt::format("An optional part of {} needs CUDA libraries that are not installed.", who);
        finding.fix = "Install those libraries if you use that part. The import works without them.";
    }
    context.addPackage(finding, group.file);
    if (const auto copy = copyInToolkits(environment, name); !copy.empty()) {
        finding.kind = FindingKind::LibraryNotOnPath;
        finding.summary =
            fmt::format("{} needs {}, which is in a CUDA toolkit that the loader does not search.", who, name);
        finding.fix = fmt::format("Add {} to LD_LIBRARY_PATH before starting Python.", parentPath(copy));
        finding.related = {context.analysis().display(copy)};
        finding.cause = parentPath(copy);
        return finding;
    }
    Strings missing;
    for (const auto& failure : group.attempt.load->failures)
        if (failure.kind == Failure::Kind::LibraryMissing && isCudaLibrary(failure.name))
            addUnique(missing, failure.name);
    finding.evidence.push_back(fmt::format("Not found: {}.", listInWords(missing, 12)));
    proposeInstalling(context, finding, context.owner(group.file));
    return finding;
}

} // namespace

Rule cudaLibraryMissingRule()
{
    return {.precedence = Precedence::Runtime, .explain = explain};
}

} // namespace ldscope
