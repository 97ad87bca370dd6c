#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <algorithm>

namespace ldscope {
namespace {

bool isInAFailure(const RuleContext& context, const Package& package)
{
    return std::ranges::any_of(context.analysis().findings, [&](const Finding& finding) {
        return finding.severity == Severity::Error && !finding.packages.empty()
            && finding.packages.front().name == package.name;
    });
}

void survey(RuleContext& context)
{
    const auto& environment = context.environment();
    for (std::size_t i = 0; i < environment.packages.size() && environment.focus.empty(); ++i) {
        const auto id = static_cast<PackageId>(i);
        const auto& package = environment.package(id);
        Finding finding{.kind = FindingKind::RequirementViolated,
                        .severity = Severity::Note,
                        .cause = normalPackageName(package.name)};
        Strings ranges;
        for (const auto& requirement : requirementsOf(environment, package)) {
            if (!requirement.violated || requirement.kind == Requirement::Kind::Optional)
                continue;
            finding.evidence.push_back(describeViolation(environment, id, requirement));
            ranges.push_back(requirement.name + requirement.range);
            context.addPackage(finding, id);
            context.addPackage(finding, requirement.installed);
        }
        if (ranges.empty() || isInAFailure(context, package))
            continue;
        finding.summary = std::exchange(finding.evidence.front(), "No load fails because of it.");
        finding.fix = "If the package misbehaves, install what it asks for.";
        addCommand(finding, installCommand(environment, id, ranges));
        context.add(std::move(finding));
    }
}

} // namespace

Rule requirementRule()
{
    return {Precedence::Fallback, nullptr, survey};
}

} // namespace ldscope
