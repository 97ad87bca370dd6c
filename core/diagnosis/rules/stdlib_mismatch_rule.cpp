#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto mismatch = findMismatch(inquiry, incident);
    if (!mismatch || mismatch->kind != FindingKind::StdlibMismatch)
        return std::nullopt;
    auto finding = startSymbolFinding(inquiry, incident, mismatch->kind, mismatch->provider);
    const bool askerHasLibcxx = mismatch->example.name.contains("St3__1");
    const auto* wanted = askerHasLibcxx ? "libstdc++" : "libc++";
    finding.summary = fmt::format("{} is built with {}, and {} with {}.", inquiry.label(incident.file),
                                  askerHasLibcxx ? "libc++" : "libstdc++", inquiry.within(mismatch->provider), wanted);
    finding.evidence = {
        "libc++ keeps its types in std::__1, with layouts of their own, so the two cannot share a C++ interface."};
    proposeMatchingBuilds(inquiry, finding, inquiry.owner(incident.file), inquiry.owner(mismatch->provider));
    finding.fix += fmt::format(" The build must use {0} (clang's -stdlib={0}).", wanted);
    return finding;
}

} // namespace

Rule stdlibMismatchRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
