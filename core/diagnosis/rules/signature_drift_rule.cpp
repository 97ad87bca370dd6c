#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto mismatch = findMismatch(inquiry, incident);
    if (!mismatch || mismatch->kind != FindingKind::SignatureDrift)
        return std::nullopt;
    auto finding = startSymbolFinding(inquiry, incident, mismatch->kind, mismatch->provider);
    const auto asker = inquiry.owner(incident.file);
    const auto provider = inquiry.owner(mismatch->provider);
    const auto difference = describeDifference(mismatch->example.name, mismatch->example.nearest);
    const auto& environment = inquiry.environment();
    const bool betweenPackages = asker != provider && provider != PackageId::None;
    finding.summary = fmt::format("{} does not fit {}: it was built against another version, and wants {}.",
                                  betweenPackages ? inquiry.label(incident.file) : inquiry.within(incident.file),
                                  betweenPackages ? environment.package(projectOf(environment, provider)).label()
                                                  : inquiry.name(mismatch->provider),
                                  difference);
    finding.evidence = {
        "A C++ symbol spells out the function's parameter types, so a changed signature is another symbol."};
    proposeMatchingBuilds(inquiry, finding, asker, provider);
    return finding;
}

} // namespace

Rule signatureDriftRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
