#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"
#include "core/diagnosis/trial.h"
#include "core/environment/platform_names.h"
#include "core/simulation/roles.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// Whether another file answers to the same name. Only then is a trial without this one worth its time.
bool hasRival(const Inquiry& inquiry, const Incident& incident, BinaryId library)
{
    const auto& environment = inquiry.environment();
    const auto* request = firstRequestFor(*incident.attempt.load, library);
    if (request != nullptr && comesFromVariable(request->candidates.back().rule))
        return true;
    const std::string name(fileName(request != nullptr ? request->name : inquiry.facts(library).soname));
    // Of a library that merely might have had the symbol, only a copy that does have it is a rival.
    const auto& failure = incident.failures.front();
    const bool isBystander = failure.kind == Failure::Kind::SymbolMissing && failure.file != library
        && !std::ranges::contains(incident.broken, library);
    const auto isOther = [&](const std::string& path) {
        const auto other = inquiry.simulation().catalog().probe(path).binary;
        return other != BinaryId::None && other != library
            && (!isBystander || inquiry.facts(other).findExport(failure.name) != nullptr);
    };
    if (name.empty())
        return false;
    for (const auto& path : environment.files)
        if (equalIgnoringCase(fileName(path), name) && isOther(path))
            return true;
    const auto& asker = inquiry.facts(incident.file);
    auto folders = asker.runpath.value_or(asker.rpath);
    if (environment.platform.os == Os::Linux && environment.platform.hasSystem)
        std::ranges::copy(systemLibraryFolders(*environment.source, environment.platform), std::back_inserter(folders));
    return std::ranges::any_of(folders, [&](const std::string& folder) {
        return isOther(joinPath(replaceAll(folder, "$ORIGIN", parentPath(inquiry.realPath(incident.file))), name));
    });
}

// The library that lacks something, those that might have been meant to have it, and the failing ones themselves.
std::vector<BinaryId> suspects(const Incident& incident)
{
    std::vector<BinaryId> found;
    const auto& first = incident.failures.front();
    if (first.file != BinaryId::None)
        found.push_back(first.file);
    else if (const auto asker = incident.attempt.load->find(incident.file);
             asker && first.kind == Failure::Kind::SymbolMissing)
        for (const auto& object : incident.attempt.load->group)
            found.push_back(object->binary);
    for (const auto id : incident.broken)
        if (incident.attempt.load->find(id) && !std::ranges::contains(found, id))
            found.push_back(id);
    std::erase(found, incident.attempt.binary);
    return found;
}

// The imports with the victim's package first, if that order works.
std::vector<ModuleId> workingOrder(const Inquiry& inquiry, const Incident& incident)
{
    const auto victim = homeOf(inquiry.simulation(), inquiry.analysis().binary(incident.attempt.binary));
    if (victim == ModuleId::None || incident.imports.empty() || incident.imports.front() == victim)
        return {};
    auto order = incident.imports;
    std::erase(order, victim);
    order.insert(order.begin(), victim);
    const auto trial = retryWithImports(inquiry, incident, order);
    return trial.cures() && trial.importsWork ? order : std::vector<ModuleId>{};
}

void propose(const Inquiry& inquiry, const Incident& incident, BinaryId winner, Finding& finding)
{
    const auto* request = firstRequestFor(*incident.attempt.load, winner);
    if (request != nullptr && comesFromVariable(request->candidates.back().rule)) {
        finding.fix = fmt::format("Take {} out of {}.", parentPath(request->candidates.back().path),
                                  nameOf(request->candidates.back().rule));
        return;
    }
    if (const auto order = workingOrder(inquiry, incident); !order.empty()) {
        finding.kind = FindingKind::LoadOrder;
        finding.fix = fmt::format("Import {} first: both then work with its copy.",
                                  inquiry.simulation().modules().at(order.front()).name);
        return;
    }
    const bool cameEarlier = std::ranges::contains(incident.attempt.load->before, winner, &LoadedObject::binary);
    finding.fix = cameEarlier ? fmt::format("A process holds one library of each name. Install releases of {} and {} "
                                            "that agree on it, or use them in separate processes.",
                                            inquiry.label(winner), inquiry.label(incident.attempt.binary))
                              : fmt::format("Upgrade or remove {}.", inquiry.within(winner));
    addCommand(finding, upgradeCommand(inquiry.environment(), {inquiry.owner(winner)}));
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.need == Need::Unused || incident.file == BinaryId::None || incident.attempt.binary == BinaryId::None)
        return std::nullopt;
    for (const auto winner : suspects(incident)) {
        const auto better =
            hasRival(inquiry, incident, winner) ? copyThatWouldWork(inquiry, incident, winner) : BinaryId::None;
        if (better == BinaryId::None)
            continue;
        Finding finding;
        if (incident.kind() == Failure::Kind::SymbolMissing)
            finding.symbols = startSymbolFinding(inquiry, incident, finding.kind, BinaryId::None).symbols;
        finding.kind = FindingKind::LibraryShadowed;
        finding.summary =
            fmt::format("{} gets {}, which does not fit it, in place of {}.", inquiry.label(incident.attempt.binary),
                        inquiry.path(winner), inquiry.path(better));
        finding.evidence = {
            fmt::format("The wrong copy wins because {}.", whyChosen(inquiry, *incident.attempt.load, winner)),
            "Without it, the loader would take the other copy, and the load would work."};
        finding.related = {inquiry.path(winner), inquiry.path(better)};
        finding.cause = inquiry.name(winner) + " from " + inquiry.party(winner);
        inquiry.involve(finding, winner);
        propose(inquiry, incident, winner, finding);
        return finding;
    }
    return std::nullopt;
}

} // namespace

Rule libraryShadowedRule()
{
    return {Precedence::Order, explain};
}

} // namespace ldscope
