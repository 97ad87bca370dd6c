#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto mismatch = findMismatch(context, group);
    if (!mismatch || mismatch->kind != FindingKind::Cxx11AbiMismatch)
        return std::nullopt;
    auto finding = startSymbolFinding(context, group, mismatch->kind, mismatch->provider);
    const bool providerIsNew = mismatch->example.nearest.contains("cxx11") && !mismatch->example.name.contains("cxx11");
    finding.summary = fmt::format("{} is built with the {} std::string ABI, and {} with the {} one.",
                                  context.label(group.file), providerIsNew ? "old" : "C++11",
                                  context.describeFile(mismatch->provider), providerIsNew ? "C++11" : "old");
    finding.evidence = {
        "Since GCC 5, libstdc++ has two layouts of std::string and std::list. The newer lives in std::__cxx11."};
    proposeMatchingBuilds(context, finding, context.owner(group.file), context.owner(mismatch->provider));
    finding.fix += fmt::format(" The build must have -D_GLIBCXX_USE_CXX11_ABI={}.", providerIsNew ? 1 : 0);
    return finding;
}

} // namespace

Rule cxx11AbiRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
