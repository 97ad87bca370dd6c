// With no system at hand, a platform tag stands in for its glibc.
#include "core/diagnosis/rule.h"
#include "core/facts/releases.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto failures = take(group, [](const Failure& failure) {
        return failure.kind == Failure::Kind::VersionMissing && failure.file == BinaryId::None;
    });
    if (failures.empty())
        return std::nullopt;
    // The package's other files may need a newer one still, and the fix must serve them all.
    std::string needed;
    for (const auto& other : context.simulated().failureGroups)
        if (other.kind() == Failure::Kind::VersionMissing
            && context.ownerKey(other.file) == context.ownerKey(group.file))
            for (const auto& failure : other.failures)
                if (compareVersions(glibcForLabel(failure.version), needed) > 0)
                    needed = glibcForLabel(failure.version);

    const auto& offered = context.environment().platform.version;
    const auto label = context.label(group.file);
    Finding finding{
        .kind = FindingKind::RuntimeTooOld,
        .summary = fmt::format("{} needs glibc {}, but the platform has only {}.", label, needed, offered),
        .fix = fmt::format("Take a build of {} for glibc {} or older, or build it on such a system.", label, offered),
        .cause = "glibc " + context.ownerKey(group.file)};
    if (const auto systems = distributionsWithGlibc(needed); !systems.empty())
        finding.evidence.push_back(fmt::format("The oldest systems with glibc {} or later are {}.", needed,
                                               listInWords(systems, systems.size())));
    Strings versions;
    for (const auto& failure : failures)
        addUnique(versions, failure.version);
    finding.evidence.insert(finding.evidence.begin(),
                            fmt::format("{} asks for {}.", context.name(group.file), listInWords(versions)));
    return finding;
}

} // namespace

Rule promisedGlibcRule()
{
    return {Precedence::WrongLibc, explain};
}

} // namespace ldscope
