#include "core/link/link_findings.h"

#include "core/base/paths.h"
#include "core/names/demangle.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

namespace ldscope::linking {
namespace {

// What the linker defines itself, or removes the need for.
bool isLinkersOwn(std::string_view name)
{
    static const RE2 own(
        R"(_*(?:GLOBAL_OFFSET_TABLE_|DYNAMIC|dso_handle|TLS_MODULE_BASE_|tls_get_addr|ehdr_start|TMC_END__)"
        R"(|executable_start|bss_start_*|bss_end_*|end_*|etext|edata|gp|gp_disp|global_pointer\$|mh_\w+_header)"
        R"(|(?:preinit_array|init_array|fini_array|rela?_iplt|exidx)_(?:start|end)|GNU_EH_FRAME_HDR|ImageBase))"
        R"(|__(?:start|stop)_\w+|\.TOC\.|(?:section|segment)\$.*|_objc_msgSend\$.*)");
    return RE2::FullMatch(name, own);
}

class Diagnosis {
public:
    Diagnosis(const Link& link, const Advice& advice, const Job& job)
        : m_link(link)
        , m_advice(advice)
        , m_job(job)
    {
    }

    std::vector<Finding> run()
    {
        unreadableMembers();
        unmetNeeds();
        if (!m_link.isListing()) {
            mistypedFlags();
            wholeLeftOpen();
            missingIndexes();
            archiveOrder();
            undefinedSymbols();
            duplicates();
            droppedRegistrations();
            droppedInitializers();
        }
        std::ranges::stable_sort(m_findings, {}, &Finding::severity);
        return std::move(m_findings);
    }

private:
    std::string label(UnitId unit) const { return m_link.unit(unit).label(); }
    std::string readable(SymbolId symbol) const { return readableName(m_link.graph.name(symbol)); }
    Linker linker() const { return m_link.files.plan.linker; }

    Finding& add(FindingKind kind, Severity severity, std::string summary, std::string fix)
    {
        auto& finding = m_findings.emplace_back(kind, severity, std::move(summary), std::move(fix));
        finding.cause = finding.summary;
        return finding;
    }

    void addFile(Finding& finding, UnitId unit) const { addUnique(finding.binaries, m_link.unit(unit).input->path); }

    void addSymbol(Finding& finding, const Unresolved& open) const
    {
        addFile(finding, open.neededBy);
        finding.symbols.push_back({std::string(m_link.graph.name(open.symbol)), {}, m_link.unit(open.neededBy).path()});
        if (finding.loaderMessage.empty()) {
            const auto name = demangle(m_link.graph.name(open.symbol));
            finding.loaderMessage =
                linker() == Linker::Gnu ? "undefined reference to `" + name + "'" : "undefined symbol: " + name;
        }
    }

    void mistypedFlags()
    {
        for (const auto& argument : m_link.command.arguments) {
            if (argument.mistyped.empty())
                continue;
            auto meant = join(m_link.command.wordsOf(argument), " ");
            const bool abbreviates = linker() == Linker::Gnu && argument.words[0].starts_with(argument.mistyped)
                && argument.words[0] != argument.mistyped;
            if (abbreviates)
                add(FindingKind::LinkerFlag, Severity::Warning,
                    fmt::format("{} is cut short: GNU ld takes it for {}, but lld refuses it.", argument.mistyped,
                                argument.words[0]),
                    "Write " + meant + ".");
            else
                add(FindingKind::LinkerFlag, Severity::Error,
                    fmt::format("{} is no option that {} knows.", argument.mistyped,
                                argument.words[0] == argument.mistyped || argument.mistyped.contains(',')
                                    ? fileName(m_link.command.program)
                                    : nameOf(linker())),
                    "Write " + meant + ". The rest of this report assumes that.");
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
        auto& finding =
            add(FindingKind::LinkerFlag, breaks ? Severity::Error : Severity::Warning,
                "--whole-archive is never closed, so it also takes in every archive that is added after it.",
                "Put --no-whole-archive after the last archive that must be whole. The rest of this report "
                "assumes one at the end.");
        if (breaks) {
            const auto& clash = outcome.clashes.back();
            finding.evidence = {fmt::format("{} is among what the compiler adds, and {} then gets defined twice.",
                                            label(clash.second), readable(clash.symbol))};
        }
    }

    void missingIndexes()
    {
        std::set<std::uint32_t> reported;
        for (const auto& step : m_link.files.plan.steps) {
            if (linker() != Linker::Gnu || step.input == none || step.whole)
                continue;
            const auto& input = m_link.files.inputs[step.input];
            if (input.contents.hasIndex || input.contents.members.empty() || !reported.insert(step.input).second)
                continue;
            auto& finding = add(FindingKind::CorruptFile, Severity::Error,
                                input.path + " has no index of its symbols, which GNU ld needs.", "Add the index.");
            finding.binaries = {input.path};
            finding.commands = {"ranlib " + shellWord(normalPath(m_link.command.hostPath(input.path)))};
            finding.loaderMessage = "archive has no index; run ranlib to add one";
        }
    }

    void unreadableMembers()
    {
        for (const auto& input : m_link.files.inputs) {
            Strings bitcode;
            Strings damaged;
            for (const auto& member : input.contents.members)
                if (!member.object.problem.empty())
                    (member.object.isBitcode ? bitcode : damaged).push_back(member.name + ": " + member.object.problem);
            m_sawEverything &= bitcode.empty() && damaged.empty();
            const auto report = [&](Strings evidence, std::string_view state, std::string fix) {
                const auto subject = input.kind == Input::Kind::Archive
                    ? fmt::format("{} has {}", input.path, counted(evidence.size(), "member"))
                    : input.path + " is a file";
                auto& finding =
                    add(FindingKind::Unreadable, Severity::Warning,
                        fmt::format("{} {}, whose references and initializers are unknown.", subject, state),
                        std::move(fix));
                finding.binaries = {input.path};
                finding.evidence = std::move(evidence);
            };
            if (!bitcode.empty())
                report(bitcode, "of LTO bitcode",
                       "Build it without -flto, or with GCC's -ffat-lto-objects, to see the whole link.");
            if (!damaged.empty())
                report(damaged, "that cannot be read", "Build it again.");
        }
    }

    // A reference from code that the linker then collects is no error.
    Severity severityOfUndefined() const
    {
        return m_link.files.allowsUndefined || m_link.files.collectsGarbage ? Severity::Warning : Severity::Error;
    }

    void archiveOrder()
    {
        Finding* finding = nullptr;
        for (const auto& open : m_link.outcome.unresolved) {
            const auto definer = m_link.graph.firstDefiner(open.symbol);
            if (definer == none || isLinkersOwn(m_link.graph.name(open.symbol)))
                continue;
            const auto provider = fileName(m_link.unit(definer).input->path);
            const auto user = fileName(m_link.unit(open.neededBy).input->path);
            if (!finding)
                finding = &add(
                    FindingKind::ArchiveOrder, severityOfUndefined(),
                    fmt::format("{} needs {}, which comes before it, and GNU ld does not go back.", user, provider),
                    fmt::format("Name {} after {}, or put them between --start-group and --end-group.", provider,
                                user));
            finding->evidence.push_back(
                fmt::format("{} needs {} from {}.", label(open.neededBy), readable(open.symbol), label(definer)));
            addSymbol(*finding, open);
            addUnique(finding->related, m_link.unit(definer).input->path);
        }
    }

    void undefinedSymbols()
    {
        if (!m_link.files.complete || !m_sawEverything || m_link.files.allowsUndefined)
            return;
        const auto report = [&](const Outcome& outcome, bool onlyNew, std::string_view lead) {
            Finding* finding = nullptr;
            for (const auto& open : outcome.unresolved) {
                const auto name = m_link.graph.name(open.symbol);
                if (m_link.graph.firstDefiner(open.symbol) != none || isLinkersOwn(name)
                    || (m_link.unit(open.neededBy).input->implicit && name != "main")
                    || (onlyNew && m_link.outcome.isLinked(open.neededBy)))
                    continue;
                if (!finding)
                    finding = &add(FindingKind::SymbolMissing, onlyNew ? Severity::Warning : severityOfUndefined(),
                                   fmt::format("{}{} needs {}, which nothing in the command defines.", lead,
                                               label(open.neededBy), readable(open.symbol)),
                                   "Add the object or library that defines it, after the files that need it.");
                addSymbol(*finding, open);
            }
        };
        report(m_link.outcome, false, "");
        report(m_advice.proposal.outcome, true, "In the proposed command, ");
    }

    void duplicates()
    {
        if (m_link.files.allowsMultiple)
            return;
        std::map<std::pair<const Input*, const Input*>, std::size_t> byFiles;
        const auto report = [&](const Clash& clash, Severity severity, std::string_view lead) {
            const auto [known, isNew] = byFiles.try_emplace(
                {m_link.unit(clash.first).input, m_link.unit(clash.second).input}, m_findings.size());
            if (isNew)
                addDuplicate(clash, severity, lead);
            m_findings[known->second].symbols.push_back({std::string(m_link.graph.name(clash.symbol))});
        };
        for (const auto& clash : m_link.outcome.clashes)
            report(clash, Severity::Error, "");
        for (const auto& clash : m_advice.proposal.outcome.clashes)
            if (!m_link.outcome.isLinked(clash.first) || !m_link.outcome.isLinked(clash.second))
                report(clash, Severity::Warning, "In the proposed command, ");
    }

    void addDuplicate(const Clash& clash, Severity severity, std::string_view lead)
    {
        const bool twice = clash.first == clash.second;
        auto& finding = add(
            FindingKind::DuplicateDefinition, severity,
            twice
                ? fmt::format("{} is linked twice, so {} is defined twice.", label(clash.first), readable(clash.symbol))
                : fmt::format("{}{} and {} both define {}.", lead, label(clash.first), label(clash.second),
                              readable(clash.symbol)),
            twice ? "Name it once, or only the first time under --whole-archive."
                  : "Remove one definition, or move it into a source file of its own, which the linker can leave out.");
        for (const auto unit : {clash.first, clash.second}) {
            addFile(finding, unit);
            if (m_link.outcome.isLinked(unit))
                addUnique(finding.evidence, fmt::format("{} is linked because {}.", label(unit), m_link.reason(unit)));
        }
        const auto name = demangle(m_link.graph.name(clash.symbol));
        finding.loaderMessage =
            linker() == Linker::Gnu ? "multiple definition of `" + name + "'" : "duplicate symbol: " + name;
    }

    void unmetNeeds()
    {
        Strings names;
        for (const auto& need : m_advice.needs)
            if (!need.isMet())
                names.push_back(need.name);
        if (names.empty())
            return;
        auto& finding = add(FindingKind::SymbolMissing, Severity::Warning,
                            fmt::format("The files do not show which member registers {}.", listInWords(names)),
                            "Check the spelling and the namespace, and that its library is in the command. If the name "
                            "is put together at run time, try a part of it, or pick the member yourself.");
        for (auto& name : names)
            finding.symbols.push_back({std::move(name)});
    }

    void droppedRegistrations()
    {
        Finding found;
        Strings names;
        std::set<UnitId> units;
        bool isStrong = false;
        const auto cite = [&](const Registrar& candidate) {
            if (!units.insert(candidate.trace.unit).second)
                return;
            addFile(found, candidate.trace.unit);
            found.evidence.push_back(fmt::format("{} {}.", label(candidate.trace.unit), candidate.trace.evidence));
        };
        for (const auto& need : m_advice.needs) {
            for (const auto& candidate : need.candidates) {
                if (!candidate.chosen)
                    continue;
                if (names.empty() || names.back() != need.name)
                    names.push_back(need.name);
                isStrong |= candidate.trace.isStrong();
                cite(candidate);
            }
        }
        std::ranges::for_each(m_advice.listeners, cite);
        if (units.empty())
            return;
        const auto sizes = sizesOf(m_link, m_advice.proposal.outcome);
        const bool one = units.size() == 1;
        auto& finding =
            add(FindingKind::InitializerDropped, isStrong ? Severity::Error : Severity::Warning,
                fmt::format("The linker drops {}, whose static {} {} {}.",
                            one ? label(*units.begin()) : counted(units.size(), "member"),
                            one ? "initializer" : "initializers",
                            isStrong ? (one ? "seems to register" : "seem to register") : "may register",
                            names.empty() ? "a listener for what others register" : listInWords(names)),
                fmt::format("Link with the proposed command, which keeps {} for {} more. Whole archives would add {}.",
                            one ? "it" : "them", sizeInWords(sizes.proposed - std::min(sizes.linked, sizes.proposed)),
                            sizeInWords(sizes.whole - sizes.linked)));
        finding.binaries = std::move(found.binaries);
        finding.evidence = std::move(found.evidence);
    }

    // Without a name to look for, nothing says that the program misses any of them.
    void droppedInitializers()
    {
        if (!m_advice.needs.empty() || m_link.dropped.empty())
            return;
        auto& finding =
            add(FindingKind::InitializerDropped, Severity::Warning,
                fmt::format("The linker drops {} with static initializers, so whatever those register is missing.",
                            counted(m_link.dropped.size(), "member")),
                "If the program misses a name when it runs, give that name as a need to find its members.");
        for (const auto& member : m_link.dropped)
            addFile(finding, member.unit);
    }

    const Link& m_link;
    const Advice& m_advice;
    const Job& m_job;
    std::vector<Finding> m_findings;
    bool m_sawEverything = true;
};

} // namespace

std::vector<Finding> diagnose(const Link& link, const Advice& advice, const Job& job)
{
    return Diagnosis(link, advice, job).run();
}

} // namespace ldscope::linking
