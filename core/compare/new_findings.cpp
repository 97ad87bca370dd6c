#include "core/compare/new_findings.h"

#include "core/base/home_mask.h"

#include <map>

namespace ldscope {
namespace {

std::pair<FindingKind, std::string> identityOf(const Finding& finding, const Environment& environment)
{
    const auto& cause = finding.cause.empty() ? finding.summary : finding.cause;
    return {finding.kind, maskHome(maskHome(cause, environment.root, "$ROOT"), environment.home)};
}

} // namespace

std::vector<Finding> newFindings(const Analysis& before, const Analysis& after)
{
    std::map<std::pair<FindingKind, std::string>, Severity> known; // the worst, since that comes first
    for (const auto& finding : before.findings)
        known.emplace(identityOf(finding, before.environment), finding.severity);
    std::vector<Finding> added;
    for (const auto& finding : after.findings) {
        const auto old = known.find(identityOf(finding, after.environment));
        if (old == known.end() || finding.severity < old->second)
            added.push_back(finding);
    }
    return added;
}

} // namespace ldscope
