#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"
#include "core/environment/packages.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// Hashing one of PyTorch's libraries would take longer than all the rest, and another build has another size.
constexpr std::uint64_t largestHashed = std::uint64_t{32} << 20U;

// Nothing where the manifest gives neither size nor hash.
std::optional<bool> isAsInstalled(const RuleContext& context, PackageId package, BinaryId file)
{
    const auto& environment = context.environment();
    const auto& path = context.realPath(file);
    const auto& owner = environment.package(package);
    for (const auto& listed : owner.installer == Installer::Conda
             ? condaFilesNamed(*environment.source, owner, fileName(path))
             : installedFiles(environment, owner)) {
        if (fileName(listed.path) != fileName(path) || environment.source->realPath(listed.path) != path)
            continue;
        if (listed.size && *listed.size != context.facts(file).fileSize)
            return false;
        if (context.facts(file).fileSize > largestHashed)
            return listed.size ? std::optional(true) : std::nullopt;
        if (const auto hash = listed.sha256.empty() ? "" : environment.source->sha256(path).value_or(""); !hash.empty())
            return hash == listed.sha256;
    }
    return std::nullopt;
}

std::optional<Finding> leftover(const RuleContext& context, BinaryId file)
{
    const auto& environment = context.environment();
    const auto& owner = environment.package(context.owner(file));
    if (!owner.editableRoot.empty() || installedFiles(environment, owner).empty())
        return std::nullopt;
    Finding finding{.summary = fmt::format("{} lies in the folder of {}, which did not install it.", context.name(file),
                                           owner.label()),
                    .fix = "Remove the file. Reinstalling the package would leave it in place.",
                    .commands = {"rm -- " + shellWord(context.realPath(file))},
                    .evidence = {"It is most likely left over from another version, or from a build by hand."}};
    context.addPackage(finding, file);
    return finding;
}

std::optional<Finding> overwritten(const RuleContext& context, BinaryId file, const std::vector<PackageId>& owners)
{
    const auto& environment = context.environment();
    Finding finding;
    Strings labels;
    Strings losers;
    for (const auto owner : owners) {
        labels.push_back(environment.package(owner).label());
        const auto intact = isAsInstalled(context, owner, file);
        if (intact == true)
            finding.evidence.push_back(fmt::format("The file is the one from {}.", labels.back()));
        else if (intact == false || owners.size() > 1)
            losers.push_back(labels.back());
    }
    if (losers.empty())
        return std::nullopt;
    for (const auto owner : owners)
        context.addPackage(finding, owner);
    if (owners.size() > 1) {
        finding.summary = fmt::format("{} both install {}, and one has overwritten the other's.", listInWords(labels),
                                      context.name(file));
        finding.fix = "Uninstall both, then install only the one that you need.";
    } else {
        finding.summary = fmt::format("{} is not the file that {} installed.", context.name(file), labels.front());
        finding.evidence = {"Its size or hash differs from the package's manifest."};
        finding.fix = fmt::format("Reinstall {}.", labels.front());
        addCommand(finding, reinstallCommand(environment, owners.front()));
    }
    return finding;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.need == Need::Unused)
        return std::nullopt;
    const auto mismatch = findMismatch(context, group);
    for (const auto file : {group.file, group.failures.front().file, mismatch ? mismatch->provider : BinaryId::None}) {
        const auto owner = context.owner(file);
        if (owner == PackageId::None || context.environment().package(owner).installer == Installer::Dpkg)
            continue;
        const auto owners = context.simulation().ownership().listedBy(context.realPath(file));
        auto finding = owners.empty() ? leftover(context, file) : overwritten(context, file, owners);
        if (!finding)
            continue;
        finding->kind = FindingKind::StaleFile;
        if (group.need != Need::Always && (owners.empty() || group.kind() == Failure::Kind::LibraryMissing))
            finding->severity =
                group.attempt.origin.module != ModuleId::None && owners.empty() ? Severity::Error : Severity::Warning;
        if (group.kind() == Failure::Kind::SymbolMissing)
            finding->symbols = startSymbolFinding(context, group, finding->kind, BinaryId::None).symbols;
        finding->binaries = {context.path(file)};
        finding->cause = owners.empty() ? context.path(file) : context.ownerKey(file);
        return finding;
    }
    return std::nullopt;
}

} // namespace

Rule staleFileRule()
{
    return {Precedence::NotAsInstalled, explain};
}

} // namespace ldscope
