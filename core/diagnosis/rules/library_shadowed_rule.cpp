#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/retry.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"
#include "core/environment/platform_names.h"
#include "core/simulation/roles.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// Whether another file answers to the same name. Only then is a trial without this one worth its time.
bool hasRival(const RuleContext& context, const FailureGroup& group, BinaryId library)
{
    const auto& environment = context.environment();
    const auto* request = firstRequestFor(*group.attempt.load, library);
    if (request != nullptr && comesFromVariable(request->candidates.back().rule))
        return true;
    const std::string name(fileName(request != nullptr ? request->name : context.facts(library).soname));
    // Of a library that merely might have had the symbol, only a copy that does have it is a rival.
    const auto& failure = group.failures.front();
    const bool isBystander = failure.kind == Failure::Kind::SymbolMissing && failure.file != library
        && !std::ranges::contains(group.broken, library);
    const auto isOther = [&](const std::string& path) {
        const auto other = context.simulation().catalog().probe(path).binary;
        return other != BinaryId::None && other != library
            && (!isBystander || context.facts(other).findExport(failure.name) != nullptr);
    };
    if (name.empty())
        return false;
    for (const auto& path : environment.files)
        if (equalIgnoringCase(fileName(path), name) && isOther(path))
            return true;
    const auto& asker = context.facts(group.file);
    auto folders = asker.runpath.value_or(asker.rpath);
    if (environment.platform.os == Os::Linux && environment.platform.hasSystem)
        std::ranges::copy(systemLibraryFolders(*environment.source, environment.platform), std::back_inserter(folders));
    return std::ranges::any_of(folders, [&](const std::string& folder) {
        return isOther(joinPath(replaceAll(folder, "$ORIGIN", parentPath(context.realPath(group.file))), name));
    });
}

// The library that lacks something, those that might have been meant to have it, and the failing ones themselves.
std::vector<BinaryId> suspects(const FailureGroup& group)
{
    std::vector<BinaryId> found;
    const auto& first = group.failures.front();
    if (first.file != BinaryId::None)
        found.push_back(first.file);
    else if (const auto asker = group.attempt.load->find(group.file);
             asker && first.kind == Failure::Kind::SymbolMissing)
        for (const auto& object : group.attempt.load->group)
            found.push_back(object->binary);
    for (const auto id : group.broken)
        if (group.attempt.load->find(id) && !std::ranges::contains(found, id))
            found.push_back(id);
    std::erase(found, group.attempt.binary);
    return found;
}

// The imports with the victim's package first, if that order works.
std::vector<ModuleId> workingOrder(const RuleContext& context, const FailureGroup& group)
{
    const auto victim = homeOf(context.simulation(), context.analysis().binary(group.attempt.binary));
    if (victim == ModuleId::None || group.imports.empty() || group.imports.front() == victim)
        return {};
    auto order = group.imports;
    std::erase(order, victim);
    order.insert(order.begin(), victim);
    const auto trial = retryWithImports(context, group, order);
    return trial.cures() && trial.importsWork ? order : std::vector<ModuleId>{};
}

void propose(const RuleContext& context, const FailureGroup& group, BinaryId winner, Finding& finding)
{
    const auto* request = firstRequestFor(*group.attempt.load, winner);
    if (request != nullptr && comesFromVariable(request->candidates.back().rule)) {
        finding.fix = fmt::format("Take {} out of {}.", parentPath(request->candidates.back().path),
                                  nameOf(request->candidates.back().rule));
        return;
    }
    if (const auto order = workingOrder(context, group); !order.empty()) {
        finding.kind = FindingKind::LoadOrder;
        finding.fix = fmt::format("Import {} first: both then work with its copy.",
                                  context.simulation().modules().at(order.front()).name);
        return;
    }
    const bool cameEarlier = std::ranges::contains(group.attempt.load->before, winner, &LoadedObject::binary);
    finding.fix = cameEarlier ? fmt::format("A process holds one library of each name. Install releases of {} and {} "
                                            "that agree on it, or use them in separate processes.",
                                            context.label(winner), context.label(group.attempt.binary))
                              : fmt::format("Upgrade or remove {}.", context.describeFile(winner));
    addCommand(finding, upgradeCommand(context.environment(), {context.owner(winner)}));
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.need == Need::Unused || group.file == BinaryId::None || group.attempt.binary == BinaryId::None)
        return std::nullopt;
    for (const auto winner : suspects(group)) {
        const auto better =
            hasRival(context, group, winner) ? copyThatWouldWork(context, group, winner) : BinaryId::None;
        if (better == BinaryId::None)
            continue;
        Finding finding;
        if (group.kind() == Failure::Kind::SymbolMissing)
            finding.symbols = startSymbolFinding(context, group, finding.kind, BinaryId::None).symbols;
        finding.kind = FindingKind::LibraryShadowed;
        finding.summary = fmt::format("{} gets {}, which does not fit it, in place of {}.",
                                      context.label(group.attempt.binary), context.path(winner), context.path(better));
        finding.evidence = {
            fmt::format("The wrong copy wins because {}.", whyChosen(context, *group.attempt.load, winner)),
            "Without it, the loader would take the other copy, and the load would work."};
        finding.related = {context.path(winner), context.path(better)};
        finding.cause = context.name(winner) + " from " + context.ownerKey(winner);
        context.addPackage(finding, winner);
        propose(context, group, winner, finding);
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
