#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto mismatch = findMismatch(context, group);
    if (!mismatch || mismatch->kind != FindingKind::StdlibMismatch)
        return std::nullopt;
    auto finding = startSymbolFinding(context, group, mismatch->kind, mismatch->provider);
    const bool askerHasLibcxx = mismatch->example.name.contains("St3__1");
    const auto* wanted = askerHasLibcxx ? "libstdc++" : "libc++";
    finding.summary =
        fmt::format("{} is built with {}, and {} with {}.", context.label(group.file),
                    askerHasLibcxx ? "libc++" : "libstdc++", context.describeFile(mismatch->provider), wanted);
    finding.evidence = {
        "libc++ keeps its types in std::__1, with layouts of their own, so the two cannot share a C++ interface."};
    proposeMatchingBuilds(context, finding, context.owner(group.file), context.owner(mismatch->provider));
    finding.fix += fmt::format(" The build must use {0} (clang's -stdlib={0}).", wanted);
    return finding;
}

} // namespace

Rule stdlibMismatchRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
