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
std::optional<bool> isAsInstalled(const Inquiry& inquiry, PackageId package, BinaryId file)
{
    const auto& environment = inquiry.environment();
    const auto& path = inquiry.realPath(file);
    const auto& owner = environment.package(package);
    for (const auto& listed : owner.installer == Installer::Conda
             ? condaFilesNamed(*environment.source, owner, fileName(path))
             : installedFiles(environment, owner)) {
        if (fileName(listed.path) != fileName(path) || environment.source->realPath(listed.path) != path)
            continue;
        if (listed.size && *listed.size != inquiry.facts(file).fileSize)
            return false;
        if (inquiry.facts(file).fileSize > largestHashed)
            return listed.size ? std::optional(true) : std::nullopt;
        if (const auto hash = listed.sha256.empty() ? "" : environment.source->sha256(path).value_or(""); !hash.empty())
            return hash == listed.sha256;
    }
    return std::nullopt;
}

std::optional<Finding> leftover(const Inquiry& inquiry, BinaryId file)
{
    const auto& environment = inquiry.environment();
    const auto& owner = environment.package(inquiry.owner(file));
    if (!owner.editableRoot.empty() || installedFiles(environment, owner).empty())
        return std::nullopt;
    Finding finding{.summary = fmt::format("{} lies in the folder of {}, which did not install it.", inquiry.name(file),
                                           owner.label()),
                    .fix = "Remove the file. Reinstalling the package would leave it in place.",
                    .commands = {"rm -- " + shellWord(inquiry.realPath(file))},
                    .evidence = {"It is most likely left over from another version, or from a build by hand."}};
    inquiry.involve(finding, file);
    return finding;
}

std::optional<Finding> overwritten(const Inquiry& inquiry, BinaryId file, const std::vector<PackageId>& owners)
{
    const auto& environment = inquiry.environment();
    Finding finding;
    Strings labels;
    Strings losers;
    for (const auto owner : owners) {
        labels.push_back(environment.package(owner).label());
        const auto intact = isAsInstalled(inquiry, owner, file);
        if (intact == true)
            finding.evidence.push_back(fmt::format("The file is the one from {}.", labels.back()));
        else if (intact == false || owners.size() > 1)
            losers.push_back(labels.back());
    }
    if (losers.empty())
        return std::nullopt;
    for (const auto owner : owners)
        inquiry.involve(finding, owner);
    if (owners.size() > 1) {
        finding.summary = fmt::format("{} both install {}, and one has overwritten the other's.", listInWords(labels),
                                      inquiry.name(file));
        finding.fix = "Uninstall both, then install only the one that you need.";
    } else {
        finding.summary = fmt::format("{} is not the file that {} installed.", inquiry.name(file), labels.front());
        finding.evidence = {"Its size or hash differs from the package's manifest."};
        finding.fix = fmt::format("Reinstall {}.", labels.front());
        addCommand(finding, reinstallCommand(environment, owners.front()));
    }
    return finding;
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.need == Need::Unused)
        return std::nullopt;
    const auto mismatch = findMismatch(inquiry, incident);
    for (const auto file :
         {incident.file, incident.failures.front().file, mismatch ? mismatch->provider : BinaryId::None}) {
        const auto owner = inquiry.owner(file);
        if (owner == PackageId::None || inquiry.environment().package(owner).installer == Installer::Dpkg)
            continue;
        const auto owners = inquiry.simulation().ownership().listedBy(inquiry.realPath(file));
        auto finding = owners.empty() ? leftover(inquiry, file) : overwritten(inquiry, file, owners);
        if (!finding)
            continue;
        finding->kind = FindingKind::StaleFile;
        if (incident.need != Need::Always && (owners.empty() || incident.kind() == Failure::Kind::LibraryMissing))
            finding->severity = incident.attempt.origin.module != ModuleId::None && owners.empty() ? Severity::Error
                                                                                                   : Severity::Warning;
        if (incident.kind() == Failure::Kind::SymbolMissing)
            finding->symbols = startSymbolFinding(inquiry, incident, finding->kind, BinaryId::None).symbols;
        finding->binaries = {inquiry.path(file)};
        finding->cause = owners.empty() ? inquiry.path(file) : inquiry.party(file);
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
