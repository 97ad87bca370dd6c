#include "core/link/advice.h"

#include "core/base/paths.h"
#include "core/diagnosis/diagnose.h"
#include "core/diagnosis/wording.h"
#include "core/facts/libraries.h"

#include <algorithm>
#include <map>
#include <set>

// The replay of a link is a witness like any other: it reports what goes wrong, and the rules of core/diagnosis name
// it.
namespace ldscope::linking {
namespace {

// A failure, with the files and symbols that its finding lists.
struct LinkFailure : ReportedFailure {
    Strings files; // unless it is about one `file`
    Strings related;
    std::vector<FindingSymbol> symbols;
};

class FailureFinder {
public:
    FailureFinder(const Link& link, const Advice& advice, const Job& job)
        : m_link(link)
        , m_advice(advice)
        , m_job(job)
    {
    }

    std::vector<LinkFailure> run()
    {
        unreadableMembers();
        unmetNeeds();
        if (!m_link.isListing()) {
            mistypedFlags();
            wholeLeftOpen();
            missingIndexes();
            archiveOrder();
            undefinedSymbols(false);
            undefinedSymbols(true);
            duplicates();
            droppedRegistrations();
            droppedInitializers();
        }
        return std::move(m_failures);
    }

private:
    std::string label(UnitId unit) const { return m_link.unit(unit).label(); }
    std::string name(SymbolId symbol) const { return std::string(m_link.graph.name(symbol)); }
    bool isGnu() const { return m_link.files.plan.linker == Linker::Gnu; }
    // A reference from code that the linker then collects is no error.
    bool toleratesUndefined() const { return m_link.files.allowsUndefined || m_link.files.collectsGarbage; }

    LinkFailure& add(Symptom symptom, bool tolerated, Facts facts = {})
    {
        auto& failure = m_failures.emplace_back();
        failure.witness = Witness::Link;
        failure.symptom = symptom;
        failure.facts = std::move(facts);
        failure.facts.add("gnuLinker", isGnu());
        if (tolerated)
            failure.hints.insert(Hint::Tolerated);
        return failure;
    }

    void addFile(LinkFailure& failure, UnitId unit) const { addUnique(failure.files, m_link.unit(unit).input->path); }

    void addSymbol(LinkFailure& failure, const Unresolved& open) const
    {
        addFile(failure, open.neededBy);
        failure.symbols.push_back({name(open.symbol), {}, m_link.unit(open.neededBy).path()});
        failure.symbol = failure.symbols.front().name;
    }

    void mistypedFlags()
    {
        for (const auto& argument : m_link.command.arguments) {
            if (argument.mistyped.empty())
                continue;
            const auto& option = argument.words[0];
            const bool abbreviates = isGnu() && option.starts_with(argument.mistyped) && option != argument.mistyped;
            const bool isForDriver = option == argument.mistyped || argument.mistyped.contains(',');
            add(Symptom::LinkOption, abbreviates,
                {{"option", option},
                 {"meant", join(m_link.command.wordsOf(argument), " ")},
                 {"program", isForDriver ? fileName(m_link.command.program) : nameOf(m_link.files.plan.linker)}})
                .detail = argument.mistyped;
        }
    }

    void wholeLeftOpen()
    {
        if (!m_link.files.leavesWholeOpen)
            return;
        auto plan = m_link.files.plan;
        for (auto step = plan.steps.rbegin(); step != plan.steps.rend() && step->argument == none; ++step)
            step->whole = true;
        const auto outcome = replay(m_link.graph, plan, m_job);
        const bool breaks = outcome.clashes.size() > m_link.outcome.clashes.size() && !m_link.files.allowsMultiple;
        auto& failure = add(Symptom::LinkWholeLeftOpen, !breaks);
        if (breaks) {
            failure.symbol = name(outcome.clashes.back().symbol);
            failure.facts.add("member", label(outcome.clashes.back().second));
        }
    }

    void missingIndexes()
    {
        std::set<std::uint32_t> reported;
        for (const auto& step : m_link.files.plan.steps) {
            if (!isGnu() || step.input == none || step.whole)
                continue;
            const auto& input = m_link.files.inputs[step.input];
            if (input.contents.hasIndex || input.contents.members.empty() || !reported.insert(step.input).second)
                continue;
            add(Symptom::LinkNoIndex, false, {{"hostPath", normalPath(m_link.command.hostPath(input.path))}}).file =
                input.path;
        }
    }

    void unreadableMembers()
    {
        for (const auto& input : m_link.files.inputs) {
            for (const bool isBitcode : {true, false}) {
                Strings problems;
                for (const auto& member : input.contents.members)
                    if (!member.object.problem.empty() && member.object.isBitcode == isBitcode)
                        problems.push_back(member.name + ": " + member.object.problem);
                if (problems.empty())
                    continue;
                m_sawEverything = false;
                add(Symptom::LinkUnreadable, true,
                    {{"problems", problems},
                     {"isBitcode", isBitcode},
                     {"isArchive", input.kind == Input::Kind::Archive}})
                    .file = input.path;
            }
        }
    }

    // A symbol is undefined although an archive of the command defines it.
    void archiveOrder()
    {
        LinkFailure* failure = nullptr;
        for (const auto& open : m_link.outcome.unresolved) {
            const auto definer = m_link.graph.firstDefiner(open.symbol);
            if (definer == none || looksLike("linker symbol", name(open.symbol)))
                continue;
            const auto& provider = m_link.unit(definer).input->path;
            if (failure == nullptr)
                failure = &add(
                    Symptom::LinkArchiveOrder, toleratesUndefined(),
                    {{"user", fileName(m_link.unit(open.neededBy).input->path)}, {"provider", fileName(provider)}});
            failure->facts.add(
                "references",
                Facts{{"user", label(open.neededBy)}, {"symbol", name(open.symbol)}, {"provider", label(definer)}});
            addSymbol(*failure, open);
            addUnique(failure->related, provider);
        }
    }

    // Those of the user's command, or those that only the proposed command would add.
    void undefinedSymbols(bool inProposal)
    {
        if (!m_link.files.complete || !m_sawEverything || m_link.files.allowsUndefined)
            return;
        LinkFailure* failure = nullptr;
        for (const auto& open : (inProposal ? m_advice.proposal.outcome : m_link.outcome).unresolved) {
            const auto symbol = name(open.symbol);
            if (m_link.graph.firstDefiner(open.symbol) != none || looksLike("linker symbol", symbol)
                || (m_link.unit(open.neededBy).input->implicit && symbol != "main")
                || (inProposal && m_link.outcome.isLinked(open.neededBy)))
                continue;
            if (failure == nullptr)
                failure = &add(Symptom::LinkUndefined, inProposal || toleratesUndefined(),
                               {{"user", label(open.neededBy)}, {"inProposal", inProposal}});
            addSymbol(*failure, open);
        }
    }

    // One failure for each pair of files.
    void duplicates()
    {
        if (m_link.files.allowsMultiple)
            return;
        std::map<std::pair<const Input*, const Input*>, std::size_t> byFiles;
        const auto report = [&](const Clash& clash, bool inProposal) {
            const auto [known, isNew] = byFiles.try_emplace(
                {m_link.unit(clash.first).input, m_link.unit(clash.second).input}, m_failures.size());
            if (isNew)
                addDuplicate(clash, inProposal);
            m_failures[known->second].symbols.push_back({name(clash.symbol)});
        };
        for (const auto& clash : m_link.outcome.clashes)
            report(clash, false);
        for (const auto& clash : m_advice.proposal.outcome.clashes)
            if (!m_link.outcome.isLinked(clash.first) || !m_link.outcome.isLinked(clash.second))
                report(clash, true);
    }

    void addDuplicate(const Clash& clash, bool inProposal)
    {
        auto& failure = add(Symptom::LinkDuplicate, inProposal,
                            {{"first", label(clash.first)},
                             {"second", clash.first == clash.second ? "" : label(clash.second)},
                             {"inProposal", inProposal}});
        failure.symbol = name(clash.symbol);
        for (const auto unit : {clash.first, clash.second}) {
            addFile(failure, unit);
            if (m_link.outcome.isLinked(unit))
                failure.facts.add("linked", Facts{{"member", label(unit)}, {"because", m_link.reason(unit)}});
        }
    }

    void unmetNeeds()
    {
        LinkFailure* failure = nullptr;
        for (const auto& need : m_advice.needs) {
            if (need.isMet())
                continue;
            if (failure == nullptr)
                failure = &add(Symptom::LinkNoRegistrar, true);
            failure->facts.add("names", need.name);
            failure->symbols.push_back({need.name});
        }
    }

    void droppedRegistrations()
    {
        const auto chosen = m_advice.chosen();
        if (chosen.empty())
            return;
        Strings names;
        for (const auto& need : m_advice.needs)
            if (std::ranges::any_of(need.candidates, &Registrar::chosen))
                addUnique(names, need.name);
        const auto sizes = sizesOf(m_link, m_advice.proposal.outcome);
        auto& failure = add(Symptom::NotRegistered, std::ranges::none_of(chosen, &Trace::isStrong),
                            {{"names", names},
                             {"added", sizeInWords(sizes.proposed - std::min(sizes.linked, sizes.proposed))},
                             {"wholeAdded", sizeInWords(sizes.whole - sizes.linked)}});
        std::set<UnitId> units;
        for (const auto& trace : chosen) {
            if (units.insert(trace.unit).second) {
                addFile(failure, trace.unit);
                failure.facts.add("registrars", Facts{{"member", label(trace.unit)}, {"shows", trace.evidence}});
            }
        }
        failure.facts.add("several", units.size() > 1);
    }

    // Without a name to look for, nothing says that the program misses any of them.
    void droppedInitializers()
    {
        if (!m_advice.needs.empty() || m_link.dropped.empty())
            return;
        auto& failure = add(Symptom::NotRegistered, true, {{"count", m_link.dropped.size()}});
        for (const auto& member : m_link.dropped)
            addFile(failure, member.unit);
    }

    const Link& m_link;
    const Advice& m_advice;
    const Job& m_job;
    std::vector<LinkFailure> m_failures;
    bool m_sawEverything = true;
};

} // namespace

std::vector<Finding> diagnose(const Link& link, const Advice& advice, const Job& job)
{
    std::vector<Finding> findings;
    for (auto& failure : FailureFinder(link, advice, job).run()) {
        auto& finding = findings.emplace_back(wordFinding(ldscope::diagnose(failure).value(), Witness::Link));
        finding.binaries = failure.file.empty() ? std::move(failure.files) : Strings{failure.file};
        finding.related = std::move(failure.related);
        finding.symbols = std::move(failure.symbols);
    }
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

} // namespace ldscope::linking
