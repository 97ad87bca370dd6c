#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/loader/dyld/messages.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

Finding findingFor(const RuleContext& context, BinaryId file, Severity severity)
{
    const auto rpath = dyld::duplicateRpath(context.facts(file));
    Finding finding{.kind = FindingKind::RejectedByOs,
                    .severity = severity,
                    .summary = fmt::format("{} lists the search path {} twice, which macOS 15.4 began to refuse.",
                                           context.describeFile(file), rpath),
                    .fix = "Install a newer build, or remove the repeated LC_RPATH and sign the file again.",
                    .binaries = {context.path(file)},
                    .cause = "duplicate LC_RPATH in " + context.ownerKey(file)};
    context.addPackage(finding, file);
    addCommand(finding, upgradeCommand(context.environment(), {context.owner(file)}));
    return finding;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& failure = group.failures.front();
    if (failure.kind != Failure::Kind::FileRejected
        || !failure.edge.candidates.back().reason.starts_with(dyld::duplicateRpathRefusal))
        return {};
    return findingFor(context, failure.file, Severity::Error);
}

// A wheel's tag names only the oldest macOS that it is for, and a copied environment names none.
void survey(RuleContext& context)
{
    const auto& platform = context.environment().platform;
    if (platform.os != Os::MacOs || compareVersions(platform.version, "15.4") >= 0)
        return;
    for (const auto id : context.analysis().ids()) {
        const auto& binary = context.analysis().binary(id);
        if (binary.need != Need::Unused && binary.object && !dyld::duplicateRpath(*binary.facts).empty())
            context.add(findingFor(context, id, Severity::Warning));
    }
}

} // namespace

Rule duplicateRpathRule()
{
    return {Precedence::UnusableFile, explain, survey};
}

} // namespace ldscope
