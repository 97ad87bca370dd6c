#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/symbol_mismatch.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// A flat lookup does not say where a symbol should be. Names from one library tend to start alike, so the
// library that supplies the file's most similar import is the likely one.
BinaryId likelyProvider(const Inquiry& inquiry, const Incident& incident)
{
    const auto& failure = incident.failures.front();
    const auto object = incident.attempt.load->find(incident.file);
    if (failure.file != BinaryId::None || !object)
        return failure.file;
    auto best = BinaryId::None;
    std::ptrdiff_t longest = isMangled(failure.name) ? 5 : 2;
    std::vector<BinaryId> linked;
    for (const auto& edge : object->edges) {
        if (edge.target == BinaryId::None || !inquiry.analysis().binary(edge.target).inTarget)
            continue;
        linked.push_back(edge.target);
        for (const auto& exported : inquiry.facts(edge.target).exports) {
            const auto shared = std::ranges::mismatch(failure.name, exported.name).in1 - failure.name.begin();
            if (shared > longest) {
                longest = shared;
                best = edge.target;
            }
        }
    }
    return best == BinaryId::None && linked.size() == 1 ? linked.front() : best;
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.kind() != Failure::Kind::SymbolMissing)
        return std::nullopt;
    const auto provider = incident.need == Need::Unused ? BinaryId::None : likelyProvider(inquiry, incident);
    auto finding = startSymbolFinding(inquiry, incident, FindingKind::SymbolMissing, provider);
    const auto& first = incident.failures.front();
    const auto what = incident.failures.size() == 1 && !isMangled(first.name)
        ? first.name
        : counted(incident.failures.size(), "symbol");
    finding.summary = first.file == BinaryId::None
        ? fmt::format("{} needs {}, which no library in the process has.", inquiry.within(incident.file), what)
        : fmt::format("{} needs {}, which {} does not have.", inquiry.within(incident.file), what,
                      inquiry.within(provider));
    if (provider != BinaryId::None && first.file == BinaryId::None)
        finding.evidence.push_back(
            fmt::format("It was most likely built against another version of {}.", inquiry.within(provider)));
    if (provider != BinaryId::None && !first.version.empty()
        && inquiry.facts(provider).findExport(first.name) != nullptr) {
        finding.evidence.push_back(fmt::format("The name is there, but not under the version {}.", first.version));
        if (const auto symbol = std::ranges::find(finding.symbols, first.name, &FindingSymbol::name);
            symbol->nearest.empty())
            *symbol = {first.name, first.name, symbol->neededBy, inquiry.path(provider)};
    }
    // Mach-O and PE name the library with each import, so a symbol that moved is lost.
    for (const auto& other : incident.attempt.load->group) {
        if (first.file != BinaryId::None && other->binary != first.file
            && inquiry.facts(incident.file).format != Format::Elf
            && inquiry.facts(other->binary).findExport(first.name))
            finding.evidence.push_back(
                fmt::format("{} has it, but the loader asks only the library that was named at link time.",
                            inquiry.name(other->binary)));
    }
    proposeMatchingBuilds(inquiry, finding, inquiry.owner(incident.file), inquiry.owner(provider));
    return finding;
}

} // namespace

Rule symbolMissingRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
