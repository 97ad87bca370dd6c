#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/retry.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

bool supplies(const RuleContext& context, BinaryId library, const Failure& failure)
{
    const auto& facts = context.facts(library);
    if (failure.kind == Failure::Kind::SymbolMissing)
        return facts.findExport(failure.name) != nullptr;
    return facts.soname == failure.name || equalIgnoringCase(context.name(library), fileName(failure.name));
}

// The file counts on something that another package puts into the process, and nothing imports that first.
std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& failure = group.failures.front();
    if (group.program || group.need == Need::Unused || group.file == BinaryId::None
        || (failure.kind != Failure::Kind::LibraryMissing && failure.kind != Failure::Kind::SymbolMissing))
        return std::nullopt;
    auto others = context.simulated().imports;
    std::ranges::stable_sort(others, {}, [](const PackageImport& other) { return other.objects.size(); });
    for (const auto& other : others) {
        const auto library = std::ranges::find_if(
            other.objects, [&](const ObjectPtr& object) { return supplies(context, object->binary, failure); });
        if (library == other.objects.end() || (!group.imports.empty() && group.imports.front() == other.module))
            continue;
        // Its own package, which an earlier import got in the way of: that is a shadowed library.
        if (std::ranges::contains(group.imports, other.module)
            && std::ranges::contains(other.objects, group.attempt.binary, &LoadedObject::binary))
            continue;
        auto order = group.imports;
        order.insert(order.begin(), other.module);
        if (!retryWithImports(context, group, order).cures())
            continue;
        const auto& first = context.simulation().modules().at(other.module).name;
        const auto supplier = (*library)->binary;
        Finding finding{
            .kind = FindingKind::LoadOrder,
            .severity = group.need == Need::Always ? Severity::Error : Severity::Warning,
            .summary = fmt::format("{} loads only after import {}.", context.describeFile(group.attempt.binary), first),
            .fix = fmt::format("Import {} first.", first),
            .evidence = {fmt::format("It cannot find {} by itself, and import {} loads that.", context.path(supplier),
                                     first)},
            .related = {context.path(supplier)},
            .cause = fmt::format("{} after {}", context.ownerKey(group.attempt.binary), first)};
        context.addPackage(finding, group.attempt.binary);
        context.addPackage(finding, supplier);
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
