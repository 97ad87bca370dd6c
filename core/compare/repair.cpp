#include "core/compare/repair.h"

#include "core/compare/undo.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

using Plan = std::vector<Undo>;

constexpr int mostRounds = 6;
constexpr int mostTries = 20;

// For each new error, the likeliest suspect that the plan does not take back yet.
Plan nextSteps(const Comparison& comparison, const Plan& plan)
{
    std::vector<bool> covered(comparison.newFindings.size());
    Plan steps;
    for (const auto& suspect : comparison.suspects) {
        const auto isOpen = [&](std::size_t finding) {
            return !covered[finding] && comparison.newFindings[finding].severity == Severity::Error;
        };
        if (std::ranges::none_of(suspect.findings, isOpen))
            continue;
        auto undo = undoOf(comparison, suspect.remedy);
        if (std::ranges::contains(plan, undo.step, &Undo::step))
            continue;
        for (const auto finding : suspect.findings)
            covered[finding] = true;
        if (!std::ranges::contains(steps, undo.step, &Undo::step))
            steps.push_back(std::move(undo));
    }
    return steps;
}

class Search {
public:
    Search(const Comparison& comparison, const Job& job)
        : m_comparison(comparison)
        , m_job(job)
    {
    }

    bool ranOutOfTries() const { return m_tries > mostTries; }

    // What a change breaks once the failures in front of it are mended. Null if the first try took it back.
    const Strings* laterChainOf(const std::string& step) const
    {
        const auto found = m_laterChains.find(step);
        return found == m_laterChains.end() ? nullptr : &found->second;
    }

    // Taking one package back can break another that needs it, so each try is searched for suspects in turn.
    std::optional<Plan> grow(Plan plan)
    {
        for (int round = 0; round < mostRounds && std::ranges::all_of(plan, &Undo::canBeSimulated); ++round) {
            const auto outcome = simulate(plan);
            if (!outcome)
                break;
            if (!outcome->hasNewErrors())
                return plan;
            auto more = nextSteps(*outcome, plan);
            for (const auto& suspect : outcome->suspects)
                if (auto step = stepOf(*outcome, suspect.remedy); std::ranges::contains(more, step, &Undo::step))
                    m_laterChains.try_emplace(std::move(step), suspect.chain);
            if (more.empty())
                more = nextSteps(m_comparison, plan);
            if (more.empty())
                break;
            std::ranges::move(more, std::back_inserter(plan));
        }
        return std::nullopt;
    }

    Plan shrink(Plan plan)
    {
        for (auto i = plan.size(); i-- > 0 && plan.size() > 1;) {
            auto fewer = plan;
            fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
            if (works(fewer))
                plan = std::move(fewer);
        }
        // One change that several failures share may do what the first suspect of each does together.
        constexpr int mostAlternatives = 4;
        for (const auto& suspect :
             m_comparison.suspects | std::views::take(plan.size() > 1 ? plan.size() + mostAlternatives : 0))
            if (Plan single{undoOf(m_comparison, suspect.remedy)}; single.front().canBeSimulated() && works(single))
                return single;
        return plan;
    }

private:
    static Strings keyOf(const Plan& plan)
    {
        Strings steps;
        for (const auto& undo : plan)
            steps.push_back(undo.step);
        std::ranges::sort(steps);
        return steps;
    }

    bool works(const Plan& plan)
    {
        if (std::ranges::contains(m_tried, keyOf(plan)))
            return false; // one that had worked would have been kept
        const auto outcome = simulate(plan);
        return outcome && !outcome->hasNewErrors();
    }

    std::optional<Comparison> simulate(const Plan& plan)
    {
        if (m_job.stopped() || ++m_tries > mostTries)
            return std::nullopt;
        m_job.report("Trying a repair");
        m_tried.push_back(keyOf(plan));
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
        auto outcome = analyze(std::move(target), request, quiet).and_then([&](AnalysisPtr repaired) {
            return compare(m_comparison.good, std::move(repaired), quiet);
        });
        return outcome ? std::optional(*std::move(outcome)) : std::nullopt;
    }

    const Comparison& m_comparison;
    const Job& m_job;
    int m_tries = 0;
    std::vector<Strings> m_tried;
    StringMap<Strings> m_laterChains;
};

Repair describe(const Plan& plan, Repair::Status status, std::string note)
{
    Repair repair{.status = status, .note = std::move(note)};
    Strings heads;
    for (const auto& undo : plan) {
        repair.steps.push_back(undo.step + ".");
        // A name from the metadata must not be read as an option.
        if (undo.command.empty() || undo.argument.starts_with('-'))
            continue;
        const auto line = static_cast<std::size_t>(std::ranges::find(heads, undo.command) - heads.begin());
        if (line == heads.size()) {
            heads.push_back(undo.command);
            repair.commands.push_back(undo.command);
        }
        repair.commands[line] += " " + shellWord(undo.argument);
    }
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
    Search search(comparison, job);
    const auto guess = nextSteps(comparison, {});
    const auto plan = guess.empty()
        ? std::nullopt
        : search.grow(guess).transform([&](const Plan& found) { return search.shrink(found); });
    if (job.stopped())
        return cancelled();
    if (!plan) {
        const auto* note = "Not proven: in simulation, taking the suspects from the good side still left new errors.";
        if (guess.empty())
            note = "No change was found that explains the new errors.";
        else if (!std::ranges::all_of(guess, &Undo::canBeSimulated))
            note = "Not proven: another interpreter or platform cannot be simulated.";
        comparison.repair = describe(guess, Repair::Status::Unproven, note);
        return comparison;
    }
    std::string note = plan->size() == 1
        ? "Checked by simulation: with this one change, no new error is left."
        : fmt::format("Checked by simulation: with these {} changes, no new error is left.", plan->size());
    if (plan->size() > 1)
        note += search.ranOutOfTries() ? " Fewer may do." : " Each of them is needed.";
    comparison.repair = describe(*plan, Repair::Status::Works, std::move(note));
    for (auto& suspect : comparison.suspects) {
        const auto step = stepOf(comparison, suspect.remedy);
        suspect.confirmed = std::ranges::contains(*plan, step, &Undo::step);
        if (const auto* chain = search.laterChainOf(step); chain != nullptr && suspect.confirmed) {
            suspect.chain = *chain;
            suspect.chain.back() += " (this shows once the other changes are taken back)";
        }
    }
    std::ranges::stable_partition(comparison.suspects, &Suspect::confirmed);
    return comparison;
}

} // namespace ldscope
