#include "core/diagnosis/symbol_mismatch.h"

#include "core/environment/packages/requirements.h"

#include <algorithm>

namespace ldscope {
namespace {

FindingKind kindOfDifference(NameDifference difference)
{
    if (difference == NameDifference::Linkage)
        return FindingKind::SymbolMissing;
    if (difference == NameDifference::Cxx11Abi)
        return FindingKind::Cxx11AbiMismatch;
    return difference == NameDifference::StandardLibrary ? FindingKind::StdlibMismatch : FindingKind::SignatureDrift;
}

FindingSymbol symbolOf(RuleContext& context, const Failure& failure, const Load& load)
{
    FindingSymbol symbol{.name = failure.name, .neededBy = context.path(failure.requester)};
    if (const auto nearest = context.nearestExports().find(failure, load)) {
        symbol.nearest = nearest->name;
        symbol.nearestIn = context.path(nearest->provider);
    }
    return symbol;
}

} // namespace

std::optional<Mismatch> findMismatch(RuleContext& context, const FailureGroup& group)
{
    if (group.kind() != Failure::Kind::SymbolMissing)
        return std::nullopt;
    struct Tally {
        std::size_t votes = 0;
        Mismatch mismatch;
    };
    std::map<std::pair<FindingKind, std::string>, Tally> tallies;
    const auto count = [&](const FailureGroup& other) {
        for (const auto& failure : other.failures) {
            const auto nearest = context.nearestExports().find(failure, *other.attempt.load);
            if (!nearest || !group.attempt.load->find(nearest->provider))
                continue;
            auto& tally = tallies[{kindOfDifference(nearest->difference), context.ownerKey(nearest->provider)}];
            if (tally.votes++ == 0)
                tally.mismatch = {kindOfDifference(nearest->difference), nearest->provider,
                                  symbolOf(context, failure, *other.attempt.load)};
        }
    };
    count(group);
    const auto owner = context.owner(group.file);
    for (const auto& other : context.simulated().failureGroups)
        if (other.kind() == group.kind() && other.file != group.file && owner != PackageId::None
            && context.owner(other.file) == owner)
            count(other);
    if (tallies.empty())
        return std::nullopt;
    return std::ranges::max_element(tallies, {}, [](const auto& entry) { return entry.second.votes; })->second.mismatch;
}

std::vector<FindingSymbol> symbolsWithNearest(RuleContext& context, const FailureGroup& group)
{
    std::vector<FindingSymbol> symbols;
    for (const auto& failure : group.failures)
        if (failure.kind == Failure::Kind::SymbolMissing)
            symbols.push_back(symbolOf(context, failure, *group.attempt.load));
    std::ranges::stable_partition(symbols, [](const FindingSymbol& symbol) { return !symbol.nearest.empty(); });
    return symbols;
}

Diagnosis symbolDiagnosis(Cause cause, RuleContext& context, const FailureGroup& group, BinaryId provider)
{
    return {.cause = cause,
            .key = context.ownerKey(group.file)
                + (provider == BinaryId::None ? "" : " against " + context.ownerKey(provider)),
            .facts = {{"provider", provider}},
            .related = {provider},
            .packages = {context.owner(group.file), mainPackageOf(context.environment(), context.owner(provider))},
            .symbols = symbolsWithNearest(context, group)};
}

} // namespace ldscope
