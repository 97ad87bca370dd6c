#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

// One side says extern "C" and the other does not.
std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto mismatch = findMismatch(context, group);
    if (!mismatch || mismatch->kind != FindingKind::SymbolMissing)
        return std::nullopt;
    auto finding = startSymbolFinding(context, group, mismatch->kind, mismatch->provider);
    const bool wantsCxx = isMangled(mismatch->example.name);
    finding.summary = fmt::format("{} asks for {} by its {} name, but {} has it under its {} name.",
                                  context.describeFile(group.file), readableName(mismatch->example.name),
                                  wantsCxx ? "C++" : "C", context.name(mismatch->provider), wantsCxx ? "C" : "C++");
    finding.evidence = {"A C++ compiler mangles a function's name unless its declaration says extern \"C\"."};
    finding.fix = fmt::format("Declare the function extern \"C\" in the source of {}, and rebuild that. If you did not "
                              "build it yourself, take another release.",
                              context.name(wantsCxx ? group.file : mismatch->provider));
    return finding;
}

} // namespace

Rule linkageRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
