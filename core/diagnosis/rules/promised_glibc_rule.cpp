// With no system at hand, a platform tag stands in for its glibc.
#include "core/diagnosis/releases.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto failures = take(incident, [](const Failure& failure) {
        return failure.kind == Failure::Kind::VersionMissing && failure.file == BinaryId::None;
    });
    if (failures.empty())
        return std::nullopt;
    // The package's other files may need a newer one still, and the fix must serve them all.
    std::string needed;
    for (const auto& other : inquiry.judgement().incidents)
        if (other.kind() == Failure::Kind::VersionMissing && inquiry.party(other.file) == inquiry.party(incident.file))
            for (const auto& failure : other.failures)
                if (compareVersions(glibcForLabel(failure.version), needed) > 0)
                    needed = glibcForLabel(failure.version);

    const auto& offered = inquiry.environment().platform.version;
    const auto label = inquiry.label(incident.file);
    Finding finding{
        .kind = FindingKind::RuntimeTooOld,
        .summary = fmt::format("{} needs glibc {}, but the platform has only {}.", label, needed, offered),
        .fix = fmt::format("Take a build of {} for glibc {} or older, or build it on such a system.", label, offered),
        .cause = "glibc " + inquiry.party(incident.file)};
    if (const auto systems = distributionsWithGlibc(needed); !systems.empty())
        finding.evidence.push_back(fmt::format("The oldest systems with glibc {} or later are {}.", needed,
                                               listInWords(systems, systems.size())));
    Strings versions;
    for (const auto& failure : failures)
        addUnique(versions, failure.version);
    finding.evidence.insert(finding.evidence.begin(),
                            fmt::format("{} asks for {}.", inquiry.name(incident.file), listInWords(versions)));
    return finding;
}

} // namespace

Rule promisedGlibcRule()
{
    return {Precedence::WrongLibc, explain};
}

} // namespace ldscope
