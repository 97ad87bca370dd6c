#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/loader/dyld/messages.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

Finding findingFor(const Inquiry& inquiry, BinaryId file, Severity severity)
{
    const auto rpath = dyld::duplicateRpath(inquiry.facts(file));
    Finding finding{.kind = FindingKind::RejectedByOs,
                    .severity = severity,
                    .summary = fmt::format("{} lists the search path {} twice, which macOS 15.4 began to refuse.",
                                           inquiry.within(file), rpath),
                    .fix = "Install a newer build, or remove the repeated LC_RPATH and sign the file again.",
                    .binaries = {inquiry.path(file)},
                    .cause = "duplicate LC_RPATH in " + inquiry.party(file)};
    inquiry.involve(finding, file);
    addCommand(finding, upgradeCommand(inquiry.environment(), {inquiry.owner(file)}));
    return finding;
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto& failure = incident.failures.front();
    if (failure.kind != Failure::Kind::FileRejected
        || !failure.edge.candidates.back().reason.starts_with(dyld::duplicateRpathRefusal))
        return {};
    return findingFor(inquiry, failure.file, Severity::Error);
}

// A wheel's tag names only the oldest macOS that it is for, and a copied environment names none.
void survey(Inquiry& inquiry)
{
    const auto& platform = inquiry.environment().platform;
    if (platform.os != Os::MacOs || compareVersions(platform.version, "15.4") >= 0)
        return;
    for (const auto id : inquiry.analysis().ids()) {
        const auto& binary = inquiry.analysis().binary(id);
        if (binary.need != Need::Unused && binary.object && !dyld::duplicateRpath(*binary.facts).empty())
            inquiry.add(findingFor(inquiry, id, Severity::Warning));
    }
}

} // namespace

Rule duplicateRpathRule()
{
    return {Precedence::UnusableFile, explain, survey};
}

} // namespace ldscope
