#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

using Signature = MachOFacts::Signature;

bool isStale(const RuleContext& context, BinaryId id)
{
    return context.facts(id).machO.signature == Signature::Stale;
}

// conda writes the prefix's path into binaries of many packages, so there one slip spoils them all.
bool wasRelocated(const RuleContext& context, BinaryId id)
{
    const auto owner = context.owner(id);
    return isStale(context, id) && owner != PackageId::None
        && context.environment().package(owner).installer == Installer::Conda;
}

std::string causeOf(const RuleContext& context, BinaryId id)
{
    if (wasRelocated(context, id))
        return "stale signatures in the prefix";
    return fmt::format("{} signature in {}", isStale(context, id) ? "stale" : "no", context.ownerKey(id));
}

std::vector<BinaryId> filesLike(const RuleContext& context, BinaryId first)
{
    std::vector<BinaryId> files{first};
    const auto& facts = context.facts(first);
    for (const auto id : context.analysis().ids()) {
        const auto& other = context.facts(id);
        const bool isLoadable = other.format == Format::MachO && other.defect == Defect::None && !other.machO.isStub
            && other.machine == facts.machine && other.kind != BinaryKind::Object && other.kind != BinaryKind::Other;
        if (id != first && isLoadable && other.machO.signature == facts.machO.signature
            && causeOf(context, id) == causeOf(context, first))
            files.push_back(id);
    }
    return files;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::Signature)
        return {};
    const auto file = group.failures.front().file;
    const auto files = filesLike(context, file);
    const auto subject =
        context.describeFile(file) + (files.size() > 1 ? " and " + counted(files.size() - 1, "other file") : "");
    Finding finding{.kind = FindingKind::RejectedByOs, .cause = causeOf(context, file)};
    if (isStale(context, file)) {
        finding.summary =
            fmt::format("{} changed after being signed, so macOS on Apple silicon kills the process.", subject);
        finding.evidence.emplace_back(
            "The code signature's page hashes do not match the content. The process dies with "
            "no Python error when it first touches such a page.");
    } else {
        finding.summary = fmt::format("{} {} no code signature, and macOS on Apple silicon loads only signed code.",
                                      subject, files.size() > 1 ? "have" : "has");
    }
    if (wasRelocated(context, file)) {
        finding.evidence.emplace_back("conda writes the environment's path into some binaries, and can sign them again "
                                      "only when it runs on a Mac.");
        finding.fix = "Create the environment on the Mac, or give these files a new ad hoc signature there.";
    } else if (isStale(context, file)) {
        finding.fix = "Reinstall the original. If you changed the file yourself, with strip or install_name_tool for "
                      "example, give it a new ad hoc signature.";
        addCommand(finding, reinstallCommand(context.environment(), context.owner(file)));
    } else {
        finding.fix = "Install a build that is signed or, if you trust this one, give it an ad hoc signature.";
        addCommand(finding, upgradeCommand(context.environment(), {context.owner(file)}));
    }

    std::string sign = "codesign --force --sign -";
    for (const auto id : files) {
        sign += " " + shellWord(context.realPath(id));
        finding.binaries.push_back(context.path(id));
        context.addPackage(finding, id);
    }
    if (context.environment().kind != TargetKind::Wheels)
        addCommand(finding, std::move(sign));
    return finding;
}

} // namespace

Rule codeSignatureRule()
{
    return {Precedence::UnusableFile, explain};
}

} // namespace ldscope
