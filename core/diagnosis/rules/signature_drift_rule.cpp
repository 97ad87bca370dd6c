#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto mismatch = findMismatch(context, group);
    if (!mismatch || mismatch->kind != FindingKind::SignatureDrift)
        return std::nullopt;
    auto finding = startSymbolFinding(context, group, mismatch->kind, mismatch->provider);
    const auto asker = context.owner(group.file);
    const auto provider = context.owner(mismatch->provider);
    const auto difference = describeDifference(mismatch->example.name, mismatch->example.nearest);
    const auto& environment = context.environment();
    const bool betweenPackages = asker != provider && provider != PackageId::None;
    finding.summary = fmt::format("{} does not fit {}: it was built against another version, and wants {}.",
                                  betweenPackages ? context.label(group.file) : context.describeFile(group.file),
                                  betweenPackages ? environment.package(projectOf(environment, provider)).label()
                                                  : context.name(mismatch->provider),
                                  difference);
    finding.evidence = {
        "A C++ symbol spells out the function's parameter types, so a changed signature is another symbol."};
    proposeMatchingBuilds(context, finding, asker, provider);
    return finding;
}

} // namespace

Rule signatureDriftRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
