#include "core/compare/export_changes.h"

#include "core/compare/wording.h"
#include "core/names/nearest.h"

#include <algorithm>

namespace ldscope {
namespace {

// A file of the broken side that asks for a symbol, and does not get it from where the good side did.
struct UnmetNeed {
    BinaryId file = BinaryId::None;
    BinaryId oldProvider = BinaryId::None; // None if the file did not ask for it there
};
using UnmetNeeds = std::map<std::string_view, std::vector<UnmetNeed>>;

UnmetNeeds unmetNeeds(const Comparison& comparison)
{
    UnmetNeeds needs;
    for (const auto& pair : comparison.files) {
        if (pair.broken == BinaryId::None)
            continue;
        const auto add = [&](std::string_view name, BinaryId oldProvider) {
            if (auto& known = needs[name]; known.empty() || known.back().file != pair.broken)
                known.push_back({pair.broken, oldProvider});
        };
        for (const auto& rebinding : pair.rebindings)
            if (rebinding.good != BinaryId::None)
                add(rebinding.symbol, rebinding.good);
        if (const auto& object = comparison.broken->binary(pair.broken).object)
            for (const auto& failure : object->failures)
                if (failure.kind == Failure::Kind::SymbolMissing)
                    add(failure.name, BinaryId::None);
    }
    return needs;
}

std::vector<BinaryId> neededFrom(const UnmetNeeds& needs, std::string_view name, const FilePair& provider)
{
    std::vector<BinaryId> files;
    if (const auto found = needs.find(name); found != needs.end())
        for (const auto& need : found->second)
            if (need.oldProvider == BinaryId::None || need.oldProvider == provider.good)
                files.push_back(need.file);
    return files;
}

} // namespace

std::vector<std::string_view> exportsOnlyIn(const Binary& one, const Binary& other)
{
    std::vector<std::string_view> names;
    for (const auto& symbol : one.exports)
        if (other.findExport(symbol.name) == nullptr && one.findExport(symbol.name) == &symbol)
            names.push_back(symbol.name);
    return names;
}

std::vector<NeededRemoval> neededRemovals(const Comparison& comparison)
{
    const auto needs = unmetNeeds(comparison);
    std::vector<NeededRemoval> removals;
    for (std::size_t i = 0; i < comparison.files.size(); ++i) {
        const auto& file = comparison.files[i];
        if (file.exportsRemoved == 0)
            continue;
        const auto& good = *comparison.good->binary(file.good).facts;
        const auto& broken = *comparison.broken->binary(file.broken).facts;
        for (const auto& [name, unmet] : needs)
            if (good.findExport(name) != nullptr && broken.findExport(name) == nullptr)
                if (auto files = neededFrom(needs, name, file); !files.empty())
                    removals.push_back({i, name, std::move(files)});
    }
    return removals;
}

Change ExportChange::change() const
{
    if (good.empty())
        return Change::Added;
    return broken.empty() ? Change::Removed : Change::Changed;
}

std::vector<ExportChange> exportChanges(const Comparison& comparison, const FilePair& file, const Job& job)
{
    if (file.exportsAdded + file.exportsRemoved == 0)
        return {};
    const auto& good = *comparison.good->binary(file.good).facts;
    const auto& broken = *comparison.broken->binary(file.broken).facts;
    std::map<std::string, std::array<std::vector<std::string_view>, 2>> overloads; // gone and new, by function
    for (const bool isGone : {true, false})
        for (const auto name : isGone ? exportsOnlyIn(good, broken) : exportsOnlyIn(broken, good))
            if (!job.stopped())
                overloads[shortSymbolName(name)].at(isGone ? 0 : 1).push_back(name);

    constexpr std::size_t mostOverloads = 64; // each is compared with each
    const auto needs = unmetNeeds(comparison);
    std::vector<ExportChange> changes;
    for (auto& [function, sides] : overloads) {
        auto& [gone, added] = sides;
        for (const auto name : gone) {
            auto& change = changes.emplace_back(name, std::string_view(), neededFrom(needs, name, file));
            if (added.empty() || added.size() > mostOverloads || job.stopped())
                continue;
            if (const auto nearest = findNearest(name, added)) {
                change.broken = added[nearest->index];
                added.erase(added.begin() + static_cast<std::ptrdiff_t>(nearest->index));
            }
        }
        for (const auto name : added)
            changes.push_back({.broken = name});
    }
    std::ranges::stable_sort(changes, {}, [](const ExportChange& change) {
        return std::tuple(change.neededBy.empty(), change.good.empty(), change.broken.empty());
    });
    return changes;
}

} // namespace ldscope
