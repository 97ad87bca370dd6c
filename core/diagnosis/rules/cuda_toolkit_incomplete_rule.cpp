#include "core/diagnosis/cuda_survey.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

// Compiling against a CUDA build of torch takes a toolkit, even for an extension with no GPU code. Most people
// never compile one, so the lack is a finding only where something shows that they mean to.
namespace ldscope {
namespace {

void survey(RuleContext& context)
{
    const auto& environment = context.environment();
    if (environment.platform.os != Os::Linux || !environment.platform.hasSystem)
        return;
    const auto builds = findCudaBuilds(context);
    const auto* torch = torchAmong(builds);
    if (torch == nullptr || torch->majors.empty())
        return;
    const auto toolkits = findCudaToolkits(environment);
    const auto obstacle = obstacleToCompiling(*torch, toolkits);
    const auto& findings = context.analysis().findings;
    const auto unbuilt = std::ranges::find(findings, FindingKind::ExtensionMissing, &Finding::kind);
    const bool chosen = !toolkits.empty() && !toolkits.front().namedBy.empty();
    if (obstacle.empty() || (unbuilt == findings.end() && !chosen))
        return;

    const auto& package = environment.package(torch->package);
    Finding finding{
        .kind = FindingKind::CudaToolkitIncomplete,
        .severity = Severity::Warning,
        .summary = fmt::format("No extension can be compiled against {}, which is for {}: {}.", package.label(),
                               torch->target(), obstacle),
        .fix = fmt::format(
            "Install the toolkit of {} and set CUDA_HOME to it. With no use for a GPU, install the CPU build of {}, "
            "which needs none.",
            torch->target(), package.name),
        .cause = "compiling"};
    if (unbuilt != findings.end())
        finding.evidence.push_back("That may be why an extension was never built: " + unbuilt->summary);
    if (!chosen)
        finding.evidence.emplace_back(
            "A build also takes an nvcc from anywhere on PATH, which ldscope does not search.");
    for (const auto& toolkit : toolkits) {
        if (!toolkit.version.empty() && obstacleToCompiling(*torch, {toolkit}).empty()) {
            finding.fix =
                fmt::format("Set CUDA_HOME to {}, which is CUDA {} and complete.", toolkit.root, toolkit.version);
            finding.commands = {"export CUDA_HOME=" + shellWord(toolkit.root)};
        }
    }
    context.addPackage(finding, torch->package);
    context.add(std::move(finding));
}

} // namespace

Rule cudaToolkitIncompleteRule()
{
    return {.precedence = Precedence::Fallback, .survey = survey};
}

} // namespace ldscope
