#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::ExecutableStack)
        return std::nullopt;
    const auto file = group.failures.front().file;
    Finding finding{
        .kind = FindingKind::RejectedByOs,
        .summary = fmt::format("{} asks for an executable stack, which glibc {} refuses.", context.describeFile(file),
                               context.environment().platform.version),
        .fix = fmt::format("Upgrade {}, or rebuild it with -Wl,-z,noexecstack.", context.label(file)),
        .evidence = {"From 2.41 on, glibc no longer makes the stack executable for a library that is opened later.",
                     "The request is nearly always an accident: an assembly file without a .note.GNU-stack section."},
        .binaries = {context.path(file)},
        .cause = "executable stack of " + context.ownerKey(file)};
    context.addPackage(finding, file);
    addCommand(finding, upgradeCommand(context.environment(), {context.owner(file)}));
    return finding;
}

} // namespace

Rule executableStackRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
