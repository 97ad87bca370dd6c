#include "core/compare/suspects.h"

#include "core/compare/pairing.h"
#include "core/compare/trace_failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace ldscope {
namespace {

void traceFailures(const Comparison& comparison, const Finding& finding, SuspectRanking& ranking)
{
    constexpr std::size_t mostTraced = 200; // thousands of symbols of one finding all tell the same story
    const auto rankOf = [&](const Failure& failure) {
        return std::ranges::find(finding.symbols, failure.name, &FindingSymbol::name) - finding.symbols.begin();
    };
    // One file's symbols may be shared out among several findings.
    const auto isPartOfIt = [&](const Failure& failure) {
        return failure.kind != Failure::Kind::SymbolMissing || finding.symbols.empty()
            || rankOf(failure) < std::ssize(finding.symbols);
    };
    std::set<std::pair<BinaryId, std::string_view>> seen;
    for (const auto& path : finding.binaries) {
        const auto id = comparison.broken->find(path);
        if (id == BinaryId::None || !comparison.broken->binary(id).load)
            continue;
        const auto& load = *comparison.broken->binary(id).load;
        std::vector<std::pair<std::ptrdiff_t, const Failure*>> failures;
        for (const auto& failure : load.failures)
            if (seen.size() < mostTraced && isPartOfIt(failure) && seen.emplace(failure.requester, failure.name).second)
                failures.emplace_back(rankOf(failure), &failure);
        std::ranges::stable_sort(failures, {}, [](const auto& failure) { return failure.first; });
        for (const auto& [rank, failure] : failures)
            traceFailure(comparison, finding, load, *failure, ranking);
    }
}

// The kind of property that a finding of this kind is about, if any.
std::optional<PropertyPair::Kind> propertyBehind(FindingKind kind)
{
    switch (kind) {
    case FindingKind::PythonAbiMismatch:
        return PropertyPair::Kind::Interpreter;
    case FindingKind::WrongFormat:
    case FindingKind::WrongLibc:
    case FindingKind::WrongArchitecture:
    case FindingKind::RejectedByOs:
        return PropertyPair::Kind::Platform;
    default:
        return std::nullopt;
    }
}

// The files and packages that the finding names. It names the one at fault first.
void addNamedSuspects(const Comparison& comparison, const Finding& finding, BinaryId fileAtFault, const Strings& effect,
                      SuspectRanking& ranking)
{
    // A file that did not change, and no longer fits the interpreter or the platform, proves that those are the cause.
    const bool fileChanged =
        fileAtFault != BinaryId::None && comparison.files[comparison.brokenPair(fileAtFault)].change != Change::Same;
    for (std::size_t i = 0; i < comparison.properties.size(); ++i)
        if (comparison.properties[i].kind == propertyBehind(finding.kind))
            ranking.addPropertySuspect(i, fileChanged ? Weight::Involved : Weight::Certain, effect);

    auto weight = Weight::AtFault;
    for (const auto* paths : {&finding.binaries, &finding.related})
        for (const auto& path : *paths)
            if (const auto id = comparison.broken->find(path); id != BinaryId::None)
                ranking.addFileSuspect(comparison.brokenPair(id), std::exchange(weight, Weight::Involved), effect);
    weight = Weight::AtFault;
    for (const auto& package : finding.packages) {
        auto pair =
            findPackagePair(comparison, &PackagePair::broken, comparison.broken->environment.findPackage(package.name));
        if (pair == noPair) // a package that is missing is known to the good side alone
            pair =
                findPackagePair(comparison, &PackagePair::good, comparison.good->environment.findPackage(package.name));
        ranking.addPackageSuspect(pair, std::exchange(weight, Weight::Involved), effect);
    }
}

// Whatever changed about the process that fails.
void addWeakSuspects(const Comparison& comparison, BinaryId fileAtFault, const Strings& effect, SuspectRanking& ranking)
{
    for (std::size_t i = 0; i < comparison.properties.size(); ++i)
        if (comparison.properties[i].kind != PropertyPair::Kind::Runtime)
            ranking.addPropertySuspect(i, Weight::Nearby, effect);
    if (fileAtFault == BinaryId::None)
        return;
    const auto addProcessOf = [&](const BinaryResult& file, const std::vector<std::size_t>& pairOf) {
        if (file.load)
            for (const auto* objects : {&file.load->group, &file.load->before})
                for (const auto& object : *objects)
                    ranking.addFileSuspect(pairOf[std::to_underlying(object->binary)], Weight::Nearby, effect);
    };
    addProcessOf(comparison.broken->binary(fileAtFault), comparison.pairOfBroken);
    if (const auto twin = comparison.files[comparison.brokenPair(fileAtFault)].good; twin != BinaryId::None)
        addProcessOf(comparison.good->binary(twin), comparison.pairOfGood);
}

} // namespace

std::vector<Suspect> findSuspects(const Comparison& comparison)
{
    SuspectRanking ranking(comparison);
    for (std::size_t i = 0; i < comparison.newFindings.size(); ++i) {
        const auto& finding = comparison.newFindings[i];
        if (finding.severity == Severity::Note)
            continue;
        const auto fileAtFault =
            finding.binaries.empty() ? BinaryId::None : comparison.broken->find(finding.binaries.front());
        const Strings effect{fmt::format("there is a new {}: {}", nameOf(finding.severity), nameOf(finding.kind))};
        ranking.beginFinding(i);
        traceFailures(comparison, finding, ranking);
        addNamedSuspects(comparison, finding, fileAtFault, effect, ranking);
        if (finding.severity == Severity::Error)
            addWeakSuspects(comparison, fileAtFault, effect, ranking);
    }
    return std::move(ranking).ranked();
}

} // namespace ldscope
