#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

void survey(RuleContext& context)
{
    const auto& analysis = context.analysis();
    Finding finding{.kind = FindingKind::Unreadable,
                    .severity = Severity::Warning,
                    .fix = "Check that they are whole and that you may read them, then look again.",
                    .evidence = context.environment().unreadable,
                    .cause = "unreadable"};
    for (const auto id : analysis.ids()) {
        const auto& binary = analysis.binary(id);
        const auto defect = binary.facts->defect;
        if ((defect == Defect::Unreadable || defect == Defect::BeyondReader) && (binary.inTarget || binary.object)) {
            finding.binaries.push_back(analysis.display(id));
            finding.evidence.push_back(fmt::format("{}: {}", analysis.display(id), binary.facts->defectDetail));
        }
    }
    if (finding.evidence.empty())
        return;
    finding.summary = finding.evidence.size() == 1
        ? fmt::format("This was passed over, so what depends on it is unknown: {}.",
                      std::exchange(finding.evidence.front(), ""))
        : fmt::format("{} files or folders were passed over, so what depends on them is unknown.",
                      finding.evidence.size());
    context.add(std::move(finding));
}

} // namespace

Rule unreadableRule()
{
    return {Precedence::Fallback, nullptr, survey};
}

} // namespace ldscope
