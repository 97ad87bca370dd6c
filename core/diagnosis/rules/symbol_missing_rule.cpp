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
BinaryId likelyProvider(const RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    const auto object = group.attempt.load->find(group.file);
    if (failure.file != BinaryId::None || !object)
        return failure.file;
    auto best = BinaryId::None;
    std::ptrdiff_t longest = isMangled(failure.name) ? 5 : 2;
    std::vector<BinaryId> linked;
    for (const auto& edge : object->edges) {
        if (edge.target == BinaryId::None || !context.analysis().binary(edge.target).inTarget)
            continue;
        linked.push_back(edge.target);
        for (const auto& exported : context.facts(edge.target).exports) {
            const auto shared = std::ranges::mismatch(failure.name, exported.name).in1 - failure.name.begin();
            if (shared > longest) {
                longest = shared;
                best = edge.target;
            }
        }
    }
    return best == BinaryId::None && linked.size() == 1 ? linked.front() : best;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::SymbolMissing)
        return std::nullopt;
    const auto provider = group.need == Need::Unused ? BinaryId::None : likelyProvider(context, group);
    auto finding = startSymbolFinding(context, group, FindingKind::SymbolMissing, provider);
    const auto& first = group.failures.front();
    const auto what =
        group.failures.size() == 1 && !isMangled(first.name) ? first.name : counted(group.failures.size(), "symbol");
    finding.summary = first.file == BinaryId::None
        ? fmt::format("{} needs {}, which no library in the process has.", context.describeFile(group.file), what)
        : fmt::format("{} needs {}, which {} does not have.", context.describeFile(group.file), what,
                      context.describeFile(provider));
    if (provider != BinaryId::None && first.file == BinaryId::None)
        finding.evidence.push_back(
            fmt::format("It was most likely built against another version of {}.", context.describeFile(provider)));
    if (provider != BinaryId::None && !first.version.empty()
        && context.facts(provider).findExport(first.name) != nullptr) {
        finding.evidence.push_back(fmt::format("The name is there, but not under the version {}.", first.version));
        if (const auto symbol = std::ranges::find(finding.symbols, first.name, &FindingSymbol::name);
            symbol->nearest.empty())
            *symbol = {first.name, first.name, symbol->neededBy, context.path(provider)};
    }
    // Mach-O and PE name the library with each import, so a symbol that moved is lost.
    for (const auto& other : group.attempt.load->group) {
        if (first.file != BinaryId::None && other->binary != first.file
            && context.facts(group.file).format != Format::Elf && context.facts(other->binary).findExport(first.name))
            finding.evidence.push_back(
                fmt::format("{} has it, but the loader asks only the library that was named at link time.",
                            context.name(other->binary)));
    }
    proposeMatchingBuilds(context, finding, context.owner(group.file), context.owner(provider));
    return finding;
}

} // namespace

Rule symbolMissingRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
