#include "core/analysis/new_findings.h"

#include "core/base/home_mask.h"

#include <algorithm>
#include <map>

namespace ldscope {
namespace {

std::pair<FindingKind, std::string> identityOf(const Finding& finding, const Environment& environment)
{
    // A key may hold the path of a file outside the root, and two users' homes differ.
    return {finding.kind, maskHome(finding.key, environment.home)};
}

// `countsAnyway` is asked about the findings whose cause `other` has too.
template <class Test> std::vector<Finding> onlyIn(const Analysis& one, const Analysis& other, Test countsAnyway)
{
    std::map<std::pair<FindingKind, std::string>, Severity> known; // the worst, since that comes first
    for (const auto& finding : other.findings)
        known.emplace(identityOf(finding, other.environment), finding.severity);
    std::vector<Finding> own;
    for (const auto& finding : one.findings) {
        const auto twin = known.find(identityOf(finding, one.environment));
        if (twin == known.end() || finding.severity < twin->second || countsAnyway(finding))
            own.push_back(finding);
    }
    return own;
}

} // namespace

std::vector<Finding> newFindings(const Analysis& before, const Analysis& after)
{
    const auto hasVerdict = [](const Analysis& side, const std::string& path, Verdict verdict) {
        const auto id = side.find(path);
        return id != BinaryId::None && side.binary(id).verdict == verdict;
    };
    const auto stoppedLoading = [&](const std::string& path) {
        return hasVerdict(before, path, Verdict::Loads) && hasVerdict(after, path, Verdict::Fails);
    };
    return onlyIn(after, before,
                  [&](const Finding& finding) { return std::ranges::any_of(finding.binaries, stoppedLoading); });
}

std::vector<Finding> fixedFindings(const Analysis& before, const Analysis& after)
{
    return onlyIn(before, after, [](const Finding&) { return false; });
}

} // namespace ldscope
