#include "core/diagnosis/symbol_mismatch.h"

#include "core/environment/requirements.h"

#include <algorithm>

namespace ldscope {
namespace {

FindingKind kindOf(NameDifference difference)
{
    if (difference == NameDifference::Linkage)
        return FindingKind::SymbolMissing;
    if (difference == NameDifference::Cxx11Abi)
        return FindingKind::Cxx11AbiMismatch;
    return difference == NameDifference::StandardLibrary ? FindingKind::StdlibMismatch : FindingKind::SignatureDrift;
}

FindingSymbol symbolOf(Inquiry& inquiry, const Failure& failure, const Load& load)
{
    FindingSymbol symbol{.name = failure.name, .neededBy = inquiry.path(failure.requester)};
    if (const auto nearest = inquiry.nearestExports().find(failure, load)) {
        symbol.nearest = nearest->name;
        symbol.nearestIn = inquiry.path(nearest->provider);
    }
    return symbol;
}

} // namespace

std::optional<Mismatch> findMismatch(Inquiry& inquiry, const Incident& incident)
{
    if (incident.kind() != Failure::Kind::SymbolMissing)
        return std::nullopt;
    struct Tally {
        std::size_t votes = 0;
        Mismatch mismatch;
    };
    std::map<std::pair<FindingKind, std::string>, Tally> tallies;
    const auto count = [&](const Incident& other) {
        for (const auto& failure : other.failures) {
            const auto nearest = inquiry.nearestExports().find(failure, *other.attempt.load);
            if (!nearest || !incident.attempt.load->find(nearest->provider))
                continue;
            auto& tally = tallies[{kindOf(nearest->difference), inquiry.party(nearest->provider)}];
            if (tally.votes++ == 0)
                tally.mismatch = {kindOf(nearest->difference), nearest->provider,
                                  symbolOf(inquiry, failure, *other.attempt.load)};
        }
    };
    count(incident);
    const auto owner = inquiry.owner(incident.file);
    for (const auto& other : inquiry.judgement().incidents)
        if (other.kind() == incident.kind() && other.file != incident.file && owner != PackageId::None
            && inquiry.owner(other.file) == owner)
            count(other);
    if (tallies.empty())
        return std::nullopt;
    return std::ranges::max_element(tallies, {}, [](const auto& entry) { return entry.second.votes; })->second.mismatch;
}

Finding startSymbolFinding(Inquiry& inquiry, const Incident& incident, FindingKind kind, BinaryId provider)
{
    Finding finding{.kind = kind, .cause = inquiry.party(incident.file)};
    for (const auto& failure : incident.failures)
        finding.symbols.push_back(symbolOf(inquiry, failure, *incident.attempt.load));
    std::ranges::stable_partition(finding.symbols, [](const FindingSymbol& symbol) { return !symbol.nearest.empty(); });
    inquiry.involve(finding, incident.file);
    if (provider != BinaryId::None) {
        inquiry.involve(finding, projectOf(inquiry.environment(), inquiry.owner(provider)));
        finding.related = {inquiry.path(provider)};
        finding.cause += " against " + inquiry.party(provider);
    }
    return finding;
}

} // namespace ldscope
