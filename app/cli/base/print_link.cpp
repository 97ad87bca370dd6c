#include "app/cli/base/print_link.h"

#include "app/cli/base/print_findings.h"
#include "core/base/paths.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::cli {
namespace {

using namespace linking;
using Row = std::vector<Span>;

class LinkPrinter {
public:
    LinkPrinter(Terminal& terminal, const Link& link, const Advice& advice, const LinkPrinting& how)
        : m_terminal(terminal)
        , m_link(link)
        , m_advice(advice)
        , m_how(how)
    {
    }

    void print()
    {
        if (m_link.isListing() && m_advice.needs.empty())
            listing();
        else if (!m_link.isListing())
            archives();
        if (m_how.everything && !m_link.isListing())
            members();
        for (const auto unit : m_how.why)
            chain(unit);
        if (!m_link.isListing() && (m_advice.needs.empty() || m_how.everything))
            dropped();
        needs();
        for (const auto& finding : m_advice.findings)
            printFinding(m_terminal, finding, m_how.everything);
        if (changesCommand(m_link, m_advice.proposal))
            proposal("Proposed command", m_advice.proposal);
        if (m_advice.smaller)
            proposal("Without whole archives, if the program needs no other initializer", *m_advice.smaller);
        for (const auto& note : m_link.files.notes)
            m_terminal.paragraph({"Note: ", Style::Cyan}, note);
        if (m_advice.findings.empty() && !m_link.isListing())
            m_terminal.line("No problem found.", Style::Green);
    }

private:
    std::string label(UnitId unit) const { return m_link.unit(unit).label(); }

    void table(std::string_view title, const Strings& header, std::vector<Row> rows, std::size_t most = SIZE_MAX)
    {
        if (rows.empty())
            return;
        const auto hidden = m_how.everything ? 0 : rows.size() - std::min(rows.size(), most);
        rows.resize(rows.size() - hidden);
        Row titles;
        for (const auto& text : header)
            titles.push_back({text, Style::Dim});
        if (!titles.empty())
            rows.insert(rows.begin(), titles);
        m_terminal.line(title, Style::Bold);
        m_terminal.table(rows, "  ");
        if (hidden > 0)
            m_terminal.line(fmt::format("  and {} more (--all lists them)", hidden), Style::Dim);
        m_terminal.line();
    }

    void archives()
    {
        std::vector<Row> rows;
        for (const auto& [input, linked, sizes] : archiveTotals(m_link, m_advice.proposal.outcome))
            rows.push_back({{std::string(fileName(input->path))},
                            {fmt::format("{} of {}", linked, input->contents.members.size())},
                            {sizeInWords(sizes.linked)},
                            {sizeInWords(sizes.proposed)},
                            {sizeInWords(sizes.whole)}});
        if (rows.empty())
            m_terminal.line("The command links no static library.");
        table(fmt::format("What {} takes from the archives", nameOf(m_link.files.plan.linker)),
              {"ARCHIVE", "MEMBERS", "AS LINKED", "PROPOSED", "WHOLE"}, rows, 12);
    }

    void members()
    {
        std::vector<Row> rows;
        for (const auto id : m_link.members())
            rows.push_back({{label(id), m_link.outcome.isLinked(id) ? Style::Plain : Style::Dim},
                            {sizeInWords(m_link.unit(id).member->object.codeSize)},
                            {m_link.reason(id)}});
        table("Members", {"MEMBER", "SIZE", "WHY"}, rows);
    }

    void chain(UnitId unit)
    {
        std::vector<Row> rows;
        for (const auto id : m_link.chain(unit))
            rows.push_back({{label(id)}, {m_link.reason(id), Style::Dim}});
        table(fmt::format("Why {} is {}", label(unit), m_link.outcome.isLinked(unit) ? "linked" : "not linked"), {},
              rows);
    }

    void dropped()
    {
        std::vector<Row> rows;
        rows.reserve(m_link.dropped.size());
        for (const auto& [unit, cost] : m_link.dropped)
            rows.push_back({{label(unit)},
                            {sizeInWords(cost.bytes)},
                            {cost.members > 1 ? counted(cost.members - 1, "other member") : "nothing"}});
        table("Dropped members with static initializers", {"MEMBER", "WOULD ADD", "PULLING IN"}, rows, 20);
    }

    void needs()
    {
        const std::size_t most = m_how.everything ? SIZE_MAX : 10;
        for (std::size_t i = 0; i < std::min(m_advice.needs.size(), most); ++i) {
            std::vector<Row> rows;
            for (const auto& [trace, chosen, linked] : m_advice.needs[i].candidates) {
                Span verdict{"weak", Style::Dim};
                if (linked)
                    verdict = {"linked"};
                else if (chosen)
                    verdict = trace.isStrong() ? Span{"keep", Style::Green} : Span{"keep?", Style::Yellow};
                const auto cost = m_link.costOf(trace.unit).bytes;
                rows.push_back(
                    {verdict, {label(trace.unit)}, {cost > 0 ? "+" + sizeInWords(cost) : ""}, {trace.evidence}});
            }
            table("Members with an initializer that show " + m_advice.needs[i].name, {}, rows, 8);
        }
        if (m_advice.needs.size() > most) {
            m_terminal.line(fmt::format("and {} more names (--all lists them)", m_advice.needs.size() - most),
                            Style::Dim);
            m_terminal.line();
        }
    }

    void proposal(std::string_view title, const Proposal& proposed)
    {
        const auto sizes = sizesOf(m_link, proposed.outcome);
        m_terminal.spans(
            {{std::string(title), Style::Bold},
             {fmt::format(" ({} of code and data; {} now)", sizeInWords(sizes.proposed), sizeInWords(sizes.linked)),
              Style::Dim}});
        if (m_link.command.directory != m_how.workingDirectory)
            m_terminal.line("  cd " + shellWord(m_link.command.directory));
        m_terminal.line("  " + commandLine(m_link, proposed));
        if (proposed.extracts() && !m_how.extracted)
            m_terminal.paragraph({"  "},
                                 "Some members have no symbol for -u, so the command names them as files. "
                                 "Run this again with --out-dir DIR to extract them.",
                                 Style::Yellow);
        if (!proposed.cmake.empty())
            m_terminal.line("In CMake", Style::Bold);
        for (const auto& line : proposed.cmake)
            m_terminal.line("  " + line);
        m_terminal.line();
    }

    void listing()
    {
        for (const auto id : m_link.members()) {
            const auto& object = m_link.unit(id).member->object;
            m_terminal.spans(
                {{label(id), Style::Bold},
                 {"  " + (object.problem.empty() ? sizeInWords(object.codeSize) : object.problem), Style::Dim}});
            for (const auto& initializer : object.initializers)
                if (!initializer.onlyIostreams)
                    m_terminal.spans({{"  initializer  ", Style::Yellow}, {readableInitializer(initializer.name)}});
            symbols("  defines      ", object, true);
            symbols("  needs        ", object, false);
        }
        m_terminal.line();
        m_terminal.line(fmt::format("{}, {} with static initializers.", counted(m_link.members().size(), "member"),
                                    m_link.dropped.size()));
    }

    void symbols(const std::string& lead, const Object& object, bool defined)
    {
        std::size_t count = 0;
        const std::size_t most = m_how.everything ? SIZE_MAX : 5;
        for (const auto& symbol : object.symbols)
            if (symbol.isDefined() == defined && count++ < most)
                m_terminal.spans({{lead, Style::Dim}, {readableName(symbol.name)}});
        if (count > most)
            m_terminal.line(fmt::format("{}{} more (--all lists them)", lead, count - most), Style::Dim);
    }

    Terminal& m_terminal;
    const Link& m_link;
    const Advice& m_advice;
    const LinkPrinting& m_how;
};

} // namespace

void printLink(Terminal& terminal, const Link& link, const Advice& advice, const LinkPrinting& how)
{
    LinkPrinter(terminal, link, advice, how).print();
}

} // namespace ldscope::cli
