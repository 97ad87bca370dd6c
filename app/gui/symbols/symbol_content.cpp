#include "app/gui/symbols/symbol_content.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/code_colors.h"
#include "app/gui/widgets/rich_text.h"
#include "core/base/paths.h"
#include "core/names/demangle.h"
#include "core/names/nearest.h"
#include "core/report/symbol_reports.h"

#include <ranges>

namespace ldscope::gui {
namespace {

constexpr std::size_t mostFiles = 100;
constexpr std::size_t longestSignature = 1200;

Cell filesCell(const Strings& paths)
{
    if (paths.empty())
        return {};
    Cell cell{std::string(fileName(paths.front()))};
    if (paths.size() == 1)
        cell.link = Location::ofFile(paths.front());
    else
        cell.text += " and " + std::to_string(paths.size() - 1) + " more";
    cell.tip = listInWords(paths, 10);
    return cell;
}

QString signatureHtml(std::string_view text)
{
    return codeHtml(shown(text.substr(0, longestSignature))) + (text.size() > longestSignature ? "…" : "");
}

template <class Mention, class Remark>
QString mentionsHtml(const Analysis& analysis, const std::vector<Mention>& mentions, const Remark& remarkOn)
{
    QStringList items;
    for (const Mention& mention : mentions | std::views::take(mostFiles)) {
        const std::string path = analysis.display(mention.binary);
        QString item = html::link(Location::ofFile(path), html::escaped(fileName(path)));
        if (!mention.member.empty())
            item += html::escaped('(' + mention.member + ')');
        if (const std::string_view package = analysis.packageName(mention.binary); !package.empty())
            item += html::muted(" of ") + html::packageLink(package);
        for (const std::string_view tag :
             {std::string_view(mention.version), std::string_view(mention.weak ? "weak" : "")})
            if (!tag.empty())
                item += ' ' + html::badge(tag, theme().muted, theme().panel);
        if (const QString remark = remarkOn(mention); !remark.isEmpty())
            item += html::muted(" · ") + remark;
        items << item + (path.contains('/') ? "<br>" + html::muted(html::escaped(parentPath(path))) : QString());
    }
    if (mentions.size() > mostFiles)
        items << html::muted(
            QObject::tr("and %1 more, which the CSV export lists").arg(number(mentions.size() - mostFiles)));
    return items.isEmpty() ? html::muted(QObject::tr("No file")) : html::bullets(items);
}

QString needRemark(const Analysis& analysis, const SymbolNeed& need)
{
    if (need.state != Binding::State::Bound || need.provider == BinaryId::None)
        return need.note.empty()
            ? QString()
            : html::colored(html::escaped(need.note), need.unresolved ? theme().error : theme().muted);
    const std::string provider = analysis.display(need.provider);
    return html::muted(QObject::tr("gets it from "))
        + html::link(Location::ofFile(provider), html::escaped(fileName(provider)));
}

QString problemHtml(const Analysis& analysis, const SymbolDetails& details)
{
    const SymbolStory& story = details.story;
    if (!story.finding)
        return {};
    const Finding& finding = analysis.findings.at(*story.finding);
    QString text = html::link(Location::ofFinding(*story.finding), html::escaped(titleOf(finding.kind))) + ": ";
    if (story.nearest.empty())
        text += html::escaped(finding.summary);
    else
        text += html::escaped("the import wants " + details.difference + ". ")
            + html::link(Location::ofSymbol(story.nearest), QObject::tr("Show the nearest export"));
    return html::box(text, theme().tintOf(finding.severity));
}

} // namespace

std::vector<Column> symbolColumns()
{
    return {{QObject::tr("Symbol"), 9, Column::Style::Code},
            {QObject::tr("Mangled name"), 4},
            {QObject::tr("Defined by"), 4},
            {QObject::tr("Needed by"), 4}};
}

TableRows symbolRows(SymbolIndexPtr index, std::shared_ptr<const std::vector<SymbolId>> symbols)
{
    const std::size_t count = symbols->size();
    return {count, [index = std::move(index), symbols = std::move(symbols)](std::size_t row, int column) -> Cell {
                const SymbolId id = symbols->at(row);
                const std::string_view name = index->name(id);
                if (column == 0)
                    return {readableName(name), Location::ofSymbol(name)};
                if (column == 1)
                    return isMangled(name) ? Cell{std::string(name), Location::ofSymbol(name), Cell::Tone::Muted}
                                           : Cell{};
                Cell cell = filesCell(column == 2 ? definersOf(*index, id) : importersOf(*index, id));
                if (column == 2 && cell.text.empty())
                    return {"no file", {}, Cell::Tone::Muted};
                if (column == 3 && (index->traits(id) & SymbolTraits::unresolved) != 0) {
                    cell.tone = Cell::Tone::Bad;
                    cell.tip = "Unresolved. Needed by " + cell.tip;
                }
                return cell;
            }};
}

SymbolDetails detailsOf(const SymbolIndex& index, const std::string& name)
{
    SymbolDetails details{name, demangle(name), readableName(name)};
    if (const auto id = index.find(name))
        details.story = storyOf(index, *id);
    if (!details.story.nearest.empty())
        details.difference = describeDifference(name, details.story.nearest);
    return details;
}

QString detailsHtml(const Analysis& analysis, const SymbolDetails& details)
{
    QString copying = html::copyLink(details.name, QObject::tr("Copy the name"));
    if (details.demangled != details.name)
        copying = html::copyLink(details.name, QObject::tr("Copy mangled")) + html::muted(" · ")
            + html::copyLink(details.demangled, QObject::tr("Copy C++"));
    return "<p style='margin:0'>" + signatureHtml(details.readable) + "</p><p style='margin:4px 0'>" + copying + "</p>"
        + problemHtml(analysis, details) + html::heading("Defined by")
        + mentionsHtml(analysis, details.story.definitions,
                       [](const SymbolDefinition& definition) { return html::escaped(definition.note); })
        + html::heading("Needed by") + mentionsHtml(analysis, details.story.needs, [&](const SymbolNeed& need) {
               return needRemark(analysis, need);
           });
}

} // namespace ldscope::gui
