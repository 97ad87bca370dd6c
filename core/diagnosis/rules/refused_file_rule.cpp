#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

// The loader refuses something for a reason that no other rule knows: a folder in a library's place, a flag
// in the header.
std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& failure = group.failures.front();
    if (failure.kind != Failure::Kind::FileRejected && failure.kind != Failure::Kind::Signature)
        return std::nullopt;
    const auto& tried = failure.edge.candidates;
    const bool isFile = failure.file != BinaryId::None;
    const auto path = isFile ? context.path(failure.file)
                             : context.analysis().display(tried.empty() ? failure.name : tried.back().path);
    Finding finding{.kind = isFile ? FindingKind::RejectedByOs : FindingKind::CorruptFile,
                    .summary = fmt::format("The loader refuses {}: {}.", path,
                                           tried.empty() ? failure.message : tried.back().reason),
                    .fix = "Replace it with a library that is meant to be loaded here, or take it off the search path.",
                    .related = {path},
                    .cause = path};
    context.addPackage(finding, failure.file);
    addCommand(finding, reinstallCommand(context.environment(), context.owner(failure.file)));
    return finding;
}

} // namespace

Rule refusedFileRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
