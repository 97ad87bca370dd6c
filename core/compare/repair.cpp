#include "core/compare/repair.h"

#include "core/compare/undo.h"
#include "core/diagnosis/commands/remedy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace ldscope {
namespace {

using RepairPlan = std::vector<Undo>;

constexpr int mostRounds = 6;
constexpr int mostTries = 20;

bool takesBack(const RepairPlan& plan, const SubjectName& subject)
{
    return std::ranges::contains(plan, subject, &Undo::subject);
}

// For each new error, the likeliest suspect that the plan does not take back yet.
RepairPlan nextSteps(const Comparison& comparison, const RepairPlan& plan)
{
    std::vector<bool> covered(comparison.newFindings.size());
    RepairPlan steps;
    for (const auto& suspect : comparison.suspects) {
        const auto isOpen = [&](std::size_t finding) {
            return !covered[finding] && comparison.newFindings[finding].severity == Severity::Error;
        };
        if (std::ranges::none_of(suspect.findings, isOpen))
            continue;
        const auto subject = subjectName(comparison, suspect.remedy);
        if (takesBack(plan, subject))
            continue;
        for (const auto finding : suspect.findings)
            covered[finding] = true;
        if (!takesBack(steps, subject))
            steps.push_back(undoOf(comparison, suspect.remedy));
    }
    return steps;
}

// Looks for a plan by simulation. grow() adds suspects until no new error is left, and shrink() then drops those that
// turn out not to be needed. Each try is a whole analysis, so their number is limited.
class RepairSearch {
public:
    RepairSearch(const Comparison& comparison, const Job& job)
        : m_comparison(comparison)
        , m_job(job)
    {
    }

    bool ranOutOfTries() const { return m_tries > mostTries; }

    // A failure can hide another. This is the chain of a change whose failure showed only in a try; null for others.
    const Strings* laterChainOf(const SubjectName& subject) const
    {
        const auto found = m_laterChains.find(subject);
        return found == m_laterChains.end() ? nullptr : &found->second;
    }

    // Taking one package back can break another that needs it, so each try is searched for suspects in turn.
    std::optional<RepairPlan> grow(RepairPlan plan)
    {
        for (int round = 0; round < mostRounds && std::ranges::all_of(plan, &Undo::canBeSimulated); ++round) {
            const auto result = simulate(plan);
            if (!result)
                break;
            if (!result->hasNewErrors())
                return plan;
            auto more = nextSteps(*result, plan);
            for (const auto& suspect : result->suspects)
                if (auto subject = subjectName(*result, suspect.remedy); takesBack(more, subject))
                    m_laterChains.try_emplace(std::move(subject), suspect.chain);
            if (more.empty())
                more = nextSteps(m_comparison, plan);
            if (more.empty())
                break;
            std::ranges::move(more, std::back_inserter(plan));
        }
        return std::nullopt;
    }

    RepairPlan shrink(RepairPlan plan)
    {
        for (auto i = plan.size(); i-- > 0 && plan.size() > 1;) {
            auto fewer = plan;
            fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
            if (works(fewer))
                plan = std::move(fewer);
        }
        // The plan holds the first suspect of each error. A lesser suspect that the errors share may mend them all
        // alone.
        constexpr int mostAlternatives = 4;
        for (const auto& suspect :
             m_comparison.suspects | std::views::take(plan.size() > 1 ? plan.size() + mostAlternatives : 0))
            if (RepairPlan single{undoOf(m_comparison, suspect.remedy)};
                single.front().canBeSimulated() && works(single))
                return single;
        return plan;
    }

private:
    static std::set<SubjectName> subjectsOf(const RepairPlan& plan)
    {
        return plan | std::views::transform(&Undo::subject) | std::ranges::to<std::set>();
    }

    bool works(const RepairPlan& plan)
    {
        if (m_tried.contains(subjectsOf(plan)))
            return false; // one that had worked would have been kept
        const auto result = simulate(plan);
        return result && !result->hasNewErrors();
    }

    std::optional<Comparison> simulate(const RepairPlan& plan)
    {
        if (m_job.stopped() || ++m_tries > mostTries)
            return std::nullopt;
        m_job.report("Trying a repair");
        m_tried.insert(subjectsOf(plan));
        const auto& broken = *m_comparison.broken;
        auto request = broken.request;
        Strings hidden;
        std::vector<Mount> mounts;
        for (const auto& undo : plan) {
            hidden.insert(hidden.end(), undo.hidden.begin(), undo.hidden.end());
            mounts.insert(mounts.end(), undo.mounts.begin(), undo.mounts.end());
            for (const auto& [name, value] : undo.variables)
                request.variables[name] = value;
        }
        auto target = broken.target;
        target.source = overlay(target.source, std::move(mounts), hidden);
        const Job quiet{m_job.stop};
        auto result = analyze(std::move(target), request, quiet).and_then([&](AnalysisPtr repaired) {
            return compare(m_comparison.good, std::move(repaired), quiet);
        });
        return result ? std::optional(*std::move(result)) : std::nullopt;
    }

    const Comparison& m_comparison;
    const Job& m_job;
    int m_tries = 0;
    std::set<std::set<SubjectName>> m_tried;
    std::map<SubjectName, Strings> m_laterChains;
};

Repair repairOf(const Environment& broken, const RepairPlan& plan, Repair::Status status, std::string note)
{
    Repair repair{.status = status, .note = std::move(note)};
    const auto addCommands = [&](const Strings& commands) {
        for (const auto& command : commands)
            addUnique(repair.commands, command);
    };
    std::vector<Install> removed;
    std::vector<Install> changed;
    std::vector<Install> again;
    for (const auto& undo : plan) {
        repair.steps.push_back(undo.step + ".");
        addCommands(undo.commands);
        if (undo.remove)
            removed.push_back(*undo.remove);
        if (undo.install)
            (undo.again ? again : changed).push_back(*undo.install);
    }
    addCommands(removeCommands(broken, removed));
    addCommands(installCommands(broken, changed, InstallMode::Only));
    addCommands(installCommands(broken, again, InstallMode::Again));
    for (const auto& remark : notesOnChanging(broken, changed, true))
        repair.note += " " + remark;
    if (std::ranges::any_of(plan, &Undo::otherBuild))
        repair.note +=
            " The good side has conda's build; the command installs the wheel of that version, which may differ.";
    return repair;
}

} // namespace

Result<Comparison> withRepair(Comparison comparison, const Job& job)
{
    if (!comparison.hasNewErrors())
        return comparison;
    RepairSearch search(comparison, job);
    const auto guess = nextSteps(comparison, {});
    const auto plan = guess.empty()
        ? std::nullopt
        : search.grow(guess).transform([&](const RepairPlan& found) { return search.shrink(found); });
    if (job.stopped())
        return cancelled();
    if (!plan) {
        const auto* note = "Not proven: in simulation, taking the suspects from the good side still left new errors.";
        if (guess.empty())
            note = "No change was found that explains the new errors.";
        else if (!std::ranges::all_of(guess, &Undo::canBeSimulated))
            note = "Not proven: another interpreter or platform cannot be simulated.";
        comparison.repair = repairOf(comparison.broken->environment, guess, Repair::Status::Unproven, note);
        return comparison;
    }
    std::string note = plan->size() == 1
        ? "Checked by simulation: with this one change, no new error is left."
        : fmt::format("Checked by simulation: with these {} changes, no new error is left.", plan->size());
    if (plan->size() > 1)
        note += search.ranOutOfTries() ? " Fewer may do." : " Each of them is needed.";
    comparison.repair = repairOf(comparison.broken->environment, *plan, Repair::Status::Works, std::move(note));
    for (auto& suspect : comparison.suspects) {
        const auto subject = subjectName(comparison, suspect.remedy);
        suspect.confirmed = takesBack(*plan, subject);
        if (const auto* chain = search.laterChainOf(subject); chain != nullptr && suspect.confirmed) {
            suspect.chain = *chain;
            suspect.chain.back() += " (this shows once the other changes are taken back)";
        }
    }
    std::ranges::stable_partition(comparison.suspects, &Suspect::confirmed);
    return comparison;
}

} // namespace ldscope
