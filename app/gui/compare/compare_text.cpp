#include "app/gui/compare/compare_text.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/code_colors.h"
#include "app/gui/widgets/finding_view.h"
#include "app/gui/widgets/rich_text.h"
#include "core/compare/wording.h"
#include "core/names/demangle.h"

#include <algorithm>
#include <ranges>

namespace ldscope::gui {
namespace {

constexpr std::size_t mostListed = 12;

QString title(std::string_view text)
{
    return "<p style='margin-top:8px; margin-bottom:4px; font-size:large; font-weight:600'>" + html::escaped(text)
        + "</p>";
}

QString paragraph(const QString& inner)
{
    return "<p style='margin-top:2px; margin-bottom:2px'>" + inner + "</p>";
}

template <class Items, class Format> QString list(std::string_view heading, const Items& items, Format format)
{
    QStringList lines;
    for (const auto& item : items | std::views::take(mostListed))
        lines << format(item);
    if (items.size() > mostListed)
        lines << html::muted(QStringLiteral("and %1 more").arg(number(items.size() - mostListed)));
    return lines.isEmpty() ? QString() : html::heading(heading) + html::bullets(lines);
}

QString fileLink(const Comparison& comparison, std::size_t file)
{
    const std::string path = comparison.pathOf(comparison.files[file]);
    return html::link(Location::ofFile(path).on("compare"), html::escaped(path));
}

QString signatures(const QString& leftTitle, const QString& rightTitle, std::string_view left, std::string_view right)
{
    const QString cell = "<td width='50%' style='padding-bottom:6px'>";
    return html::box("<table width='100%' cellspacing='0'><tr>" + cell + html::muted(leftTitle) + "</td>" + cell
                     + html::muted(rightTitle) + "</td></tr>" + signatureRows(left, right) + "</table>");
}

QString repairHtml(const Comparison& comparison)
{
    const Repair& repair = comparison.repair;
    if (!comparison.hasNewErrors())
        return {};
    QString text = html::heading("The way back");
    if (repair.outcome == Repair::Outcome::NotNeeded)
        return text + paragraph(html::muted("Trying the suspects in simulation…"));
    for (const std::string& step : repair.steps)
        text += paragraph(html::escaped(step));
    for (const std::string& command : repair.commands)
        text += commandBox(command);
    const bool works = repair.outcome == Repair::Outcome::Works;
    return text
        + paragraph(html::colored(QString(works ? "✓ " : "") + html::escaped(repair.note),
                                  works ? theme().success : theme().warning));
}

QString explainedHtml(const Comparison& comparison, const Suspect& suspect)
{
    QString text = list("What it explains", suspect.findings, [&](std::size_t index) {
        const Finding& finding = comparison.newFindings[index];
        const Location location{"compare", Location::Kind::Finding, std::to_string(index)};
        return html::link(location, html::escaped(titleOf(finding.kind))) + ": " + html::escaped(finding.summary);
    });
    const auto& symbols = comparison.newFindings[suspect.findings.front()].symbols;
    const auto changed =
        std::ranges::find_if(symbols, [](const FindingSymbol& symbol) { return !symbol.nearest.empty(); });
    return changed == symbols.end() ? text : text + signatures("Needed", "Exported", changed->name, changed->nearest);
}

} // namespace

QString suspectHtml(const Comparison& comparison, const Suspect& suspect)
{
    QString text = "<p style='margin:0'>"
        + (suspect.confirmed ? html::badge("confirmed cause", theme().error, theme().errorTint)
                             : html::badge("suspect", theme().warning, theme().warningTint))
        + "</p>" + title(suspect.chain.front());
    for (const std::string& clause : suspect.chain | std::views::drop(1))
        text += paragraph(html::muted("→ so ") + html::escaped(clause));
    if (suspect.file != noPair) {
        const Location file = Location::ofFile(comparison.pathOf(comparison.files[suspect.file]));
        text += paragraph(html::link(file.on("compare"), "Show it side by side"));
    }
    return text + repairHtml(comparison) + explainedHtml(comparison, suspect);
}

QString silentChangeHtml(const Comparison& comparison, const SilentChange& change)
{
    return "<p style='margin:0'>" + html::badge("silent change", theme().accent, theme().accentTint) + "</p>"
        + title(change.summary)
        + paragraph(html::muted("No load fails because of it, but other code runs, which can change results or speed."))
        + list("Files affected", change.files, [&](std::size_t file) { return fileLink(comparison, file); })
        + list("Symbols", change.symbols, [](const std::string& name) { return codeHtml(shown(readableName(name))); });
}

QString summaryHtml(const Comparison& comparison)
{
    const auto tally = [](const auto& items, auto differs, std::string_view noun, std::string_view plural) {
        return QStringLiteral("%1 of %2 differ")
            .arg(number(static_cast<std::size_t>(std::ranges::count_if(items, differs))),
                 html::escaped(counted(items.size(), noun, plural)));
    };
    const auto changed = [](const auto& item) { return item.change != Change::Same; };
    std::vector<SettingPair> settings;
    std::ranges::copy_if(comparison.settings, std::back_inserter(settings), changed);
    return title(headline(comparison))
        + html::bullets({tally(comparison.packages, changed, "package", ""),
                         tally(comparison.files, &FilePair::differs, "binary", "binaries")})
        + paragraph(html::muted("Where the two are installed does not count as a difference."))
        + list("Interpreter, variables and runtimes", settings, [](const SettingPair& setting) {
               const auto value = [](const std::string& text) {
                   return text.empty() ? html::muted("none") : html::escaped(text);
               };
               return html::escaped(setting.name) + ": " + value(setting.good) + " → " + value(setting.broken);
           });
}

QString rowHtml(const Comparison& comparison, const DiffRow& row)
{
    const auto& [good, broken] = row.sides;
    const std::string& name = broken.name.empty() ? good.name : broken.name;
    if (row.kind == DiffRow::Kind::Export && row.change == Change::Changed)
        return signatures("Good " + html::escaped(good.value.empty() ? "" : "(" + good.value + ")"), "Broken",
                          good.name, broken.name);
    if (!row.nearest.empty())
        return signatures("Needed on the broken side", "Exported there", name, row.nearest);
    const auto value = [](const DiffRow::Side& side) {
        return side.name.empty() ? html::muted("absent") : html::escaped(side.value.empty() ? "present" : side.value);
    };
    QList<std::pair<QString, QString>> rows{{"Good", value(good)}, {"Broken", value(broken)}};
    if (row.kind == DiffRow::Kind::Group)
        return paragraph("<b>" + html::escaped(name) + "</b> " + html::muted(html::escaped(good.value)));
    if (row.isSymbol())
        return paragraph(codeHtml(shown(readableName(name)))) + html::properties(rows);
    if (row.kind == DiffRow::Kind::File) {
        const FilePair& file = comparison.files[row.file];
        const auto describe = [](const Analysis& side, BinaryId id) {
            if (id == BinaryId::None)
                return html::muted("absent");
            const BinaryResult& judged = side.binary(id);
            return html::escaped(side.display(id)) + ' '
                + html::colored(html::escaped(nameOf(judged.verdict)), theme().colorOf(judged.verdict));
        };
        rows = {{"Good", describe(*comparison.good, file.good)},
                {"Broken", describe(*comparison.broken, file.broken)},
                {"Differences", html::escaped(join(differencesOf(comparison, file), "; "))}};
    }
    return paragraph("<b>" + html::escaped(name) + "</b>") + html::properties(rows);
}

} // namespace ldscope::gui
