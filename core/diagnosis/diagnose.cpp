#include "core/diagnosis/diagnose.h"

#include "core/diagnosis/clues.h"
#include "core/diagnosis/rule.h"

#include <algorithm>

namespace ldscope {

#define LDSCOPE_PART(name) Rule name();
#include "rules.inc"
#undef LDSCOPE_PART

namespace {

std::vector<Rule> allRules()
{
    std::vector<Rule> rules{
#define LDSCOPE_PART(name) name(),
#include "rules.inc" // NOLINT(readability-duplicate-include)
#undef LDSCOPE_PART
    };
    std::ranges::stable_sort(rules, {}, &Rule::precedence);
    return rules;
}

// What a file lacks may well be supplied by whatever loads it. These causes hold however it is loaded.
bool holdsWhenUnused(FindingKind kind)
{
    using enum FindingKind;
    static constexpr std::array kinds{WrongFormat,    WrongArchitecture, WrongLibc,     CorruptFile,
                                      SignatureDrift, Cxx11AbiMismatch,  StdlibMismatch};
    return std::ranges::contains(kinds, kind);
}

void complete(Finding& finding, const RuleContext& context, const FailureGroup& group, const Failure& first)
{
    if (finding.loaderMessage.empty())
        finding.loaderMessage = first.message;
    for (const auto id : group.broken)
        addUnique(finding.binaries, context.path(id));
    for (const auto id : group.broken)
        context.addPackage(finding, id);
    // Imports are what users come for: a broken tool beside them is no error.
    if (group.need == Need::Unused || (group.program && group.need != Need::Always))
        finding.severity = std::max(finding.severity, Severity::Warning);
    if (group.need == Need::Unused)
        finding.evidence.emplace_back("Nothing that ldscope can see loads this file.");
    else
        finding.evidence.push_back(describeChain(context, group));
}

void explain(const std::vector<Rule>& rules, RuleContext& context, const FailureGroup& whole)
{
    auto rest = whole;
    for (auto rule = rules.begin(); rule != rules.end() && !rest.failures.empty();) {
        const auto before = rest.failures;
        auto finding = rule->explain == nullptr ? std::nullopt : rule->explain(context, rest);
        if (!finding) {
            ++rule;
            continue;
        }
        if (rest.failures.size() == before.size())
            rest.failures.clear();
        const auto isKept = [](const Failure& one, const Failure& other) { return one.message == other.message; };
        complete(*finding, context, whole, *std::ranges::mismatch(before, rest.failures, isKept).in1);
        if (whole.need != Need::Unused || holdsWhenUnused(finding->kind))
            context.add(*std::move(finding));
    }
}

} // namespace

std::vector<Failure> take(FailureGroup& group, const std::function<bool(const Failure&)>& matches)
{
    const auto taken = std::ranges::stable_partition(group.failures, std::not_fn(matches));
    std::vector<Failure> moved(std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
    group.failures.erase(taken.begin(), taken.end());
    return moved;
}

void diagnose(Analysis& analysis, Simulation& simulation, const SimulationResult& simulated)
{
    static const auto rules = allRules();
    const auto& job = simulation.job();
    RuleContext context(analysis, simulation, simulated);
    for (std::size_t i = 0; i < simulated.failureGroups.size() && !job.stopped(); ++i) {
        job.report("Finding causes", i, simulated.failureGroups.size());
        explain(rules, context, simulated.failureGroups[i]);
    }
    for (const auto& rule : rules)
        if (rule.survey != nullptr && !job.stopped())
            rule.survey(context);
    std::ranges::stable_sort(analysis.findings, {}, &Finding::severity);
}

} // namespace ldscope
