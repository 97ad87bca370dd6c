#include "core/base/paths.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/loader/dyld/messages.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

constexpr std::string_view fix =
    "Update macOS, install a release that is built for this macOS, or build it from source here.";

std::string causeOf(const Inquiry& inquiry, BinaryId id)
{
    return "minimum macOS of " + inquiry.party(id);
}

// Only an SDK shows what the system's libraries lack.
std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto failures = take(incident, [&](const Failure& failure) {
        return failure.kind == Failure::Kind::SymbolMissing && failure.file != BinaryId::None
            && inquiry.facts(failure.file).machO.isStub;
    });
    if (failures.empty())
        return {};
    const auto& facts = inquiry.facts(incident.file);
    const auto library = fileName(inquiry.facts(failures.front().file).soname);
    Finding finding{.kind = library.starts_with("libc++") ? FindingKind::RuntimeTooOld : FindingKind::RejectedByOs,
                    .summary = fmt::format("{} needs {} that {} lacks in the macOS of the given SDK.",
                                           inquiry.within(incident.file), counted(failures.size(), "symbol"), library),
                    .fix = std::string(fix),
                    .cause = causeOf(inquiry, incident.file)};
    if (!facts.machO.minimumOs.empty())
        finding.evidence.push_back(
            fmt::format("{} is built for macOS {} and later.", inquiry.name(incident.file), facts.machO.minimumOs));
    for (const auto& failure : failures)
        finding.symbols.push_back({.name = failure.name, .neededBy = inquiry.path(incident.file)});
    addCommand(finding, rebuildCommand(inquiry.environment(), inquiry.owner(incident.file)));
    return finding;
}

// dyld loads a file that is built for a newer macOS. It fails only if it uses something that this one lacks.
void survey(Inquiry& inquiry)
{
    const auto& analysis = inquiry.analysis();
    const auto& platform = inquiry.environment().platform;
    // Wheels on their own are held to their tags by another rule.
    if (platform.os != Os::MacOs
        || (inquiry.environment().kind == TargetKind::Wheels && analysis.request.platform.empty()))
        return;
    for (const auto id : analysis.ids()) {
        const auto& binary = analysis.binary(id);
        if (binary.need == Need::Unused || binary.verdict == Verdict::Fails || !dyld::isTooNew(*binary.facts, platform))
            continue;
        Finding finding{.kind = FindingKind::RejectedByOs,
                        .severity = Severity::Warning,
                        .summary = fmt::format("{} is built for macOS {} and later, and the target is macOS {}.",
                                               inquiry.within(id), binary.facts->machO.minimumOs, platform.version),
                        .fix = std::string(fix),
                        .evidence = {"dyld loads it all the same, and fails only if it uses a system function that "
                                     "this macOS lacks. --sdk with this macOS's SDK checks each one."},
                        .binaries = {inquiry.path(id)},
                        .cause = causeOf(inquiry, id)};
        inquiry.involve(finding, id);
        inquiry.add(std::move(finding));
    }
}

} // namespace

Rule minimumMacosRule()
{
    return {Precedence::Runtime, explain, survey};
}

} // namespace ldscope
