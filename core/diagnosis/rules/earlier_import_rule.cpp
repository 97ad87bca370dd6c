#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/trial.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

bool supplies(const Inquiry& inquiry, BinaryId library, const Failure& failure)
{
    const auto& facts = inquiry.facts(library);
    if (failure.kind == Failure::Kind::SymbolMissing)
        return facts.findExport(failure.name) != nullptr;
    return facts.soname == failure.name || equalIgnoringCase(inquiry.name(library), fileName(failure.name));
}

// The file counts on something that another package puts into the process, and nothing imports that first.
std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto& failure = incident.failures.front();
    if (incident.program || incident.need == Need::Unused || incident.file == BinaryId::None
        || (failure.kind != Failure::Kind::LibraryMissing && failure.kind != Failure::Kind::SymbolMissing))
        return std::nullopt;
    auto others = inquiry.judgement().imports;
    std::ranges::stable_sort(others, {}, [](const PackageImport& other) { return other.objects.size(); });
    for (const auto& other : others) {
        const auto library = std::ranges::find_if(
            other.objects, [&](const ObjectPtr& object) { return supplies(inquiry, object->binary, failure); });
        if (library == other.objects.end() || (!incident.imports.empty() && incident.imports.front() == other.module))
            continue;
        // Its own package, which an earlier import got in the way of: that is a shadowed library.
        if (std::ranges::contains(incident.imports, other.module)
            && std::ranges::contains(other.objects, incident.attempt.binary, &LoadedObject::binary))
            continue;
        auto order = incident.imports;
        order.insert(order.begin(), other.module);
        if (!retryWithImports(inquiry, incident, order).cures())
            continue;
        const auto& first = inquiry.simulation().modules().at(other.module).name;
        const auto supplier = (*library)->binary;
        Finding finding{
            .kind = FindingKind::LoadOrder,
            .severity = incident.need == Need::Always ? Severity::Error : Severity::Warning,
            .summary = fmt::format("{} loads only after import {}.", inquiry.within(incident.attempt.binary), first),
            .fix = fmt::format("Import {} first.", first),
            .evidence = {fmt::format("It cannot find {} by itself, and import {} loads that.", inquiry.path(supplier),
                                     first)},
            .related = {inquiry.path(supplier)},
            .cause = fmt::format("{} after {}", inquiry.party(incident.attempt.binary), first)};
        inquiry.involve(finding, incident.attempt.binary);
        inquiry.involve(finding, supplier);
        return finding;
    }
    return std::nullopt;
}

} // namespace

Rule earlierImportRule()
{
    return {Precedence::Order, explain};
}

} // namespace ldscope
