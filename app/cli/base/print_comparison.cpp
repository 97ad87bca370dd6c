#include "app/cli/base/print_comparison.h"

#include "app/cli/base/print_findings.h"
#include "core/compare/export_changes.h"
#include "core/compare/wording.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::cli {
namespace {

using Row = std::vector<Span>;

Span signOf(Change change)
{
    static const std::array<Span, 4> signs{{{"="}, {"+", Style::Green}, {"-", Style::Red}, {"~", Style::Yellow}}};
    return signs.at(std::to_underlying(change));
}

std::string transition(const std::string& good, const std::string& broken)
{
    return good.empty() || broken.empty() ? good + broken : fmt::format("{} -> {}", good, broken);
}

class Printer {
public:
    Printer(Terminal& terminal, const Comparison& comparison, bool everything)
        : m_terminal(terminal)
        , m_comparison(comparison)
        , m_everything(everything)
    {
    }

    void print() const
    {
        m_terminal.table({sideRow("good", *m_comparison.good), sideRow("broken", *m_comparison.broken)});
        m_terminal.line();
        suspects();
        repair();
        if (!m_comparison.newFindings.empty())
            m_terminal.line("New findings", Style::Bold);
        for (const auto& finding : m_comparison.newFindings)
            printFinding(m_terminal, finding, m_everything);
        section("Fixed findings", m_comparison.fixedFindings, [&](const Finding& finding) {
            m_terminal.paragraph({fmt::format("  {}: ", nameOf(finding.severity)), Style::Green}, finding.summary);
        });
        section("Silent changes", m_comparison.silentChanges, [&](const SilentChange& change) { silent(change); });
        section("Removed exports that are still needed", neededRemovals(m_comparison),
                [&](const NeededRemoval& removal) { needed(removal); });
        settings();
        packages();
        files();
        m_terminal.paragraph({}, headline(m_comparison), m_comparison.hasNewErrors() ? Style::Red : Style::Green);
    }

private:
    static Row sideRow(const char* name, const Analysis& side)
    {
        const auto& environment = side.environment;
        const auto python = environment.interpreter ? "Python " + environment.interpreter->version + ", " : "";
        return {
            {name, Style::Dim},
            {environment.label, Style::Bold},
            {fmt::format("{}, {}{}", nameOf(environment.kind), python, describe(environment.platform)), Style::Dim}};
    }

    std::size_t shownOf(std::size_t count, std::size_t most) const
    {
        return m_everything || count <= most + 1 ? count : most;
    }

    void endSection(std::size_t count, std::size_t shown) const
    {
        if (shown < count)
            m_terminal.line(fmt::format("  and {} more (--all lists them)", count - shown), Style::Dim);
        m_terminal.line();
    }

    template <class Item, class Print> void section(const char* title, const std::vector<Item>& items, Print one) const
    {
        if (items.empty())
            return;
        m_terminal.line(title, Style::Bold);
        const auto shown = shownOf(items.size(), 6);
        std::for_each_n(items.begin(), shown, one);
        endSection(items.size(), shown);
    }

    void table(const char* title, std::vector<Row> rows) const
    {
        if (rows.empty())
            return;
        const auto count = rows.size();
        rows.resize(shownOf(count, 15));
        m_terminal.line(title, Style::Bold);
        m_terminal.table(rows, "  ");
        endSection(count, rows.size());
    }

    void suspects() const
    {
        section("Suspects", m_comparison.suspects, [&, rank = 0](const Suspect& suspect) mutable {
            const bool isSpare = m_comparison.repair.outcome == Repair::Outcome::Works && !suspect.confirmed;
            m_terminal.paragraph({fmt::format("  {}. ", ++rank)},
                                 suspect.chain.front() + (isSpare ? " (the repair works without it)" : ""),
                                 isSpare ? Style::Plain : Style::Bold);
            for (std::size_t i = 1; i < suspect.chain.size(); ++i)
                m_terminal.paragraph({"     so ", Style::Dim}, suspect.chain[i]);
        });
    }

    void repair() const
    {
        const auto& plan = m_comparison.repair;
        if (plan.outcome == Repair::Outcome::NotNeeded)
            return;
        m_terminal.line("Repair", Style::Bold);
        for (const auto& step : plan.steps)
            m_terminal.paragraph({"  "}, step);
        for (const auto& command : plan.commands)
            m_terminal.spans({{"  $ ", Style::Dim}, {command}});
        m_terminal.paragraph({"  "}, plan.note, plan.outcome == Repair::Outcome::Works ? Style::Green : Style::Yellow);
        m_terminal.line();
    }

    void silent(const SilentChange& change) const
    {
        m_terminal.paragraph({"  ~ ", Style::Yellow}, change.summary);
        Strings paths;
        for (const auto file : change.files)
            paths.push_back(m_comparison.pathOf(m_comparison.files[file]));
        if (!paths.empty())
            m_terminal.paragraph({"    "}, "for " + listInWords(paths, m_everything ? paths.size() : 2), Style::Dim);
    }

    void needed(const NeededRemoval& removal) const
    {
        Strings paths;
        for (const auto id : removal.neededBy)
            paths.push_back(m_comparison.broken->display(id));
        m_terminal.paragraph({"  - ", Style::Red}, readableName(removal.symbol));
        m_terminal.paragraph({"    "},
                             fmt::format("gone from {}, needed by {}",
                                         m_comparison.pathOf(m_comparison.files[removal.file]), listInWords(paths)),
                             Style::Dim);
    }

    void settings() const
    {
        std::vector<Row> rows;
        for (const auto& setting : m_comparison.settings)
            if (setting.change != Change::Same
                && setting.kind != SettingPair::Kind::Runtime) // those are silent changes
                rows.push_back({signOf(setting.change), {setting.name}, {transition(setting.good, setting.broken)}});
        table("Interpreter, platform and variables", std::move(rows));
    }

    void packages() const
    {
        std::vector<Row> rows;
        for (const auto& pair : m_comparison.packages) {
            if (pair.change == Change::Same)
                continue;
            const auto [good, broken] = versionsOf(m_comparison, pair);
            rows.push_back({signOf(pair.change),
                            {pair.name},
                            {good == broken ? good + ", with other files" : transition(good, broken)}});
        }
        table("Packages", std::move(rows));
    }

    void files() const
    {
        std::vector<const FilePair*> differing;
        for (const auto& file : m_comparison.files)
            if (file.differs())
                differing.push_back(&file);
        std::ranges::stable_partition(differing, &FilePair::verdictDiffers);
        section("Binaries", differing, [&](const FilePair* file) {
            m_terminal.spans({{"  "}, signOf(file->change), {" " + m_comparison.pathOf(*file)}});
            if (const auto phrases = differencesOf(m_comparison, *file); !phrases.empty())
                m_terminal.paragraph({"    "}, join(phrases, "; "), Style::Dim);
            if (m_everything)
                details(*file);
        });
    }

    void details(const FilePair& file) const
    {
        const auto& good = *m_comparison.good;
        const auto& broken = *m_comparison.broken;
        const auto line = [&](Change change, const std::string& text) {
            m_terminal.spans({{"    "}, signOf(change), {" " + text}});
        };
        for (const auto& [was, is] : file.reroutes)
            line(Change::Changed,
                 fmt::format("needs {}: {}", is->name,
                             transition(whereEdgeEnds(good, *was), whereEdgeEnds(broken, *is))));
        for (const auto& [symbol, was, is] : file.rebindings)
            line(Change::Changed,
                 fmt::format("imports {}: {}", readableName(symbol),
                             transition(providerName(good, was), providerName(broken, is))));
        for (const auto& change : exportChanges(m_comparison, file))
            line(change.change(),
                 fmt::format("exports {}{}", transition(readableName(change.good), readableName(change.broken)),
                             change.neededBy.empty() ? "" : " (still needed)"));
    }

    Terminal& m_terminal;
    const Comparison& m_comparison;
    bool m_everything;
};

} // namespace

void printComparison(Terminal& terminal, const Comparison& comparison, bool everything)
{
    Printer(terminal, comparison, everything).print();
}

} // namespace ldscope::cli
