#include "core/base/paths.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/loader/dyld/messages.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

constexpr std::string_view fix =
    "Update macOS, install a release that is built for this macOS, or build it from source here.";

std::string causeOf(const RuleContext& context, BinaryId id)
{
    return "minimum macOS of " + context.ownerKey(id);
}

// Only an SDK shows what the system's libraries lack.
std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto failures = take(group, [&](const Failure& failure) {
        return failure.kind == Failure::Kind::SymbolMissing && failure.file != BinaryId::None
            && context.facts(failure.file).machO.isStub;
    });
    if (failures.empty())
        return {};
    const auto& facts = context.facts(group.file);
    const auto library = fileName(context.facts(failures.front().file).soname);
    Finding finding{.kind = library.starts_with("libc++") ? FindingKind::RuntimeTooOld : FindingKind::RejectedByOs,
                    .summary =
                        fmt::format("{} needs {} that {} lacks in the macOS of the given SDK.",
                                    context.describeFile(group.file), counted(failures.size(), "symbol"), library),
                    .fix = std::string(fix),
                    .cause = causeOf(context, group.file)};
    if (!facts.machO.minimumOs.empty())
        finding.evidence.push_back(
            fmt::format("{} is built for macOS {} and later.", context.name(group.file), facts.machO.minimumOs));
    for (const auto& failure : failures)
        finding.symbols.push_back({.name = failure.name, .neededBy = context.path(group.file)});
    addCommand(finding, rebuildCommand(context.environment(), context.owner(group.file)));
    return finding;
}

// dyld loads a file that is built for a newer macOS. It fails only if it uses something that this one lacks.
void survey(RuleContext& context)
{
    const auto& analysis = context.analysis();
    const auto& platform = context.environment().platform;
    // Wheels on their own are held to their tags by another rule.
    if (platform.os != Os::MacOs
        || (context.environment().kind == TargetKind::Wheels && analysis.request.platform.empty()))
        return;
    for (const auto id : analysis.ids()) {
        const auto& binary = analysis.binary(id);
        if (binary.need == Need::Unused || binary.verdict == Verdict::Fails || !dyld::isTooNew(*binary.facts, platform))
            continue;
        Finding finding{.kind = FindingKind::RejectedByOs,
                        .severity = Severity::Warning,
                        .summary =
                            fmt::format("{} is built for macOS {} and later, and the target is macOS {}.",
                                        context.describeFile(id), binary.facts->machO.minimumOs, platform.version),
                        .fix = std::string(fix),
                        .evidence = {"dyld loads it all the same, and fails only if it uses a system function that "
                                     "this macOS lacks. --sdk with this macOS's SDK checks each one."},
                        .binaries = {context.path(id)},
                        .cause = causeOf(context, id)};
        context.addPackage(finding, id);
        context.add(std::move(finding));
    }
}

} // namespace

Rule minimumMacosRule()
{
    return {Precedence::Runtime, explain, survey};
}

} // namespace ldscope
