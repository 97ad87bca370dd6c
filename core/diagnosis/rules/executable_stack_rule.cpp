#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.kind() != Failure::Kind::ExecutableStack)
        return std::nullopt;
    const auto file = incident.failures.front().file;
    Finding finding{
        .kind = FindingKind::RejectedByOs,
        .summary = fmt::format("{} asks for an executable stack, which glibc {} refuses.", inquiry.within(file),
                               inquiry.environment().platform.version),
        .fix = fmt::format("Upgrade {}, or rebuild it with -Wl,-z,noexecstack.", inquiry.label(file)),
        .evidence = {"From 2.41 on, glibc no longer makes the stack executable for a library that is opened later.",
                     "The request is nearly always an accident: an assembly file without a .note.GNU-stack section."},
        .binaries = {inquiry.path(file)},
        .cause = "executable stack of " + inquiry.party(file)};
    inquiry.involve(finding, file);
    addCommand(finding, upgradeCommand(inquiry.environment(), {inquiry.owner(file)}));
    return finding;
}

} // namespace

Rule executableStackRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
