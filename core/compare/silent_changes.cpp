#include "core/compare/stages.h"
#include "core/compare/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

using Ends = std::pair<BinaryId, BinaryId>; // on the good side, and on the broken one

std::string bindingSummary(const Comparison& comparison, const Ends& ends, const Strings& symbols)
{
    const auto what = symbols.size() == 1 ? shortSymbolName(symbols.front()) + " now binds"
                                          : fmt::format("{} and {} now bind", shortSymbolName(symbols.front()),
                                                        counted(symbols.size() - 1, "other symbol"));
    return fmt::format("{} to {} instead of {}.", what, providerName(*comparison.broken, ends.second),
                       providerName(*comparison.good, ends.first));
}

void addFile(SilentChange& change, std::size_t file)
{
    if (change.files.empty() || change.files.back() != file)
        change.files.push_back(file);
}

} // namespace

std::vector<SilentChange> findSilentChanges(const Comparison& comparison)
{
    std::vector<SilentChange> changes;
    for (const auto& property : comparison.properties)
        if (property.kind == Subject::Kind::Runtime && property.change != Change::Same)
            changes.push_back({SilentChange::Kind::Runtime,
                               changeInWords(property.onlyGrew ? "grown runtime" : "runtime", property)});

    std::map<Ends, SilentChange> copies;
    std::map<Ends, SilentChange> bindings;
    for (std::size_t i = 0; i < comparison.files.size(); ++i) {
        const auto& file = comparison.files[i];
        if (file.good == BinaryId::None || file.broken == BinaryId::None
            || comparison.good->binary(file.good).verdict == Verdict::Fails
            || comparison.broken->binary(file.broken).verdict == Verdict::Fails)
            continue;
        for (const auto& [was, is] : file.reroutes) {
            auto& change = copies[{was->target, is->target}];
            if (change.summary.empty())
                change.summary =
                    fmt::format("{} now resolves to {}; it was {}.", is->name, whereEdgeEnds(*comparison.broken, *is),
                                whereEdgeEnds(*comparison.good, *was));
            addFile(change, i);
        }
        for (const auto& rebinding : file.rebindings) {
            auto& change = bindings[{rebinding.good, rebinding.broken}];
            change.symbols.emplace_back(rebinding.symbol);
            addFile(change, i);
        }
    }
    for (auto& [ends, change] : bindings) {
        std::ranges::sort(change.symbols);
        change.symbols.erase(std::ranges::unique(change.symbols).begin(), change.symbols.end());
        // The symbols of a library go where the library went.
        if (const auto copy = copies.find(ends); copy != copies.end()) {
            copy->second.symbols = std::move(change.symbols);
            continue;
        }
        change.kind = SilentChange::Kind::Binding;
        change.summary = bindingSummary(comparison, ends, change.symbols);
        changes.push_back(std::move(change));
    }
    for (auto& [ends, change] : copies)
        changes.push_back(std::move(change));
    std::ranges::stable_sort(changes, [](const SilentChange& left, const SilentChange& right) {
        return std::pair(left.kind, right.files.size()) < std::pair(right.kind, left.files.size());
    });
    return changes;
}

} // namespace ldscope
