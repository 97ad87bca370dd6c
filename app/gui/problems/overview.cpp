#include "app/gui/problems/overview.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/headline.h"
#include "app/gui/widgets/rich_text.h"
#include "core/inspect/outcome.h"

#include <algorithm>
#include <ranges>

namespace ldscope::gui {
namespace {

constexpr qsizetype mostInOverview = 8;

QString section(std::string_view title, QStringList items, qsizetype most = mostInOverview)
{
    if (const qsizetype rest = items.size() - most; rest > 1) {
        items.resize(most);
        items << html::muted(QStringLiteral("and %1 more").arg(rest));
    }
    return items.isEmpty() ? QString() : html::heading(title) + html::bullets(items);
}

QStringList escapedAll(const Strings& lines)
{
    QStringList items;
    for (const std::string& line : lines)
        items << html::escaped(line);
    return items;
}

QString withVerdict(const Analysis& analysis, Verdict verdict, std::string_view title)
{
    std::map<std::string_view, Strings> byReason;
    for (const BinaryResult& file : analysis.binaries)
        if (hasVerdict(file, verdict))
            byReason[file.reason].push_back(analysis.display(file.path));
    QStringList items;
    for (const auto& [reason, paths] : byReason) {
        const QString more =
            paths.size() > 1 ? QStringLiteral(" and %1 more").arg(number(paths.size() - 1)) : QString();
        items << html::fileLink(paths.front()) + more + "<br>"
                + html::muted(html::escaped(withoutRoot(analysis, reason)));
    }
    return section(title, items);
}

QString facts(const Analysis& analysis)
{
    const Environment& environment = analysis.environment;
    QStringList variables;
    for (const auto& [name, value] : environment.variables)
        if (name.starts_with("LD_") || name.starts_with("DYLD_") || name.starts_with("PYTHON"))
            variables << html::mono(name + '=' + value);
    std::map<Role, std::size_t> roles;
    for (const BinaryResult& file : analysis.binaries)
        if (file.inTarget)
            ++roles[file.role];
    Strings kinds;
    for (const auto& [role, count] : roles)
        kinds.push_back(counted(count, nameOf(role), role == Role::Library ? "libraries" : ""));
    const Strings& imports = analysis.request.imports;
    return html::heading("What was checked")
        + html::properties({
            {"Target",
             html::escaped(environment.label) + html::muted(" (" + html::escaped(nameOf(environment.kind)) + ")")},
            {"Platform",
             html::escaped(describe(environment.platform))
                 + (environment.platform.hasSystem ? QString()
                                                   : html::muted("; its usual system libraries are assumed"))},
            {"Python", environment.interpreter ? html::escaped(environment.interpreter->version) : QString()},
            {"Packages", environment.packages.empty() ? QString() : number(environment.packages.size())},
            {"Binaries", html::link(Location::ofPage("binary"), html::escaped(join(kinds, ", ")))},
            {"Imports",
             imports.empty() ? QStringLiteral("each module in a fresh interpreter that imports its package")
                             : html::escaped(join(imports, ", then "))},
            {"Variables", variables.join("<br>")},
            {"Hidden", html::escaped(join(analysis.request.hidden, "\n"))},
        });
}

} // namespace

QString overviewHtml(const Analysis& analysis)
{
    const bool healthy = countOf(analysis.findings, Severity::Error) == 0;
    const QString headline = QString(healthy ? "✓ " : "") + headlineOf(analysis);
    QString text = html::box("<p style='margin:6px; font-size:x-large; font-weight:600'>"
                                 + html::colored(headline, healthy ? theme().success : theme().error)
                                 + "</p><p style='margin:6px'>" + verdictCounts(analysis) + "</p>",
                             healthy ? theme().successTint : theme().errorTint);
    if (const BinaryResult* const archive = loneArchive(analysis))
        text += html::box(html::link(Location::ofFile(analysis.display(archive->path)).on("link"),
                                     "List the members, symbols and initializers of this static library"));
    text += facts(analysis) + withVerdict(analysis, Verdict::Fails, "Files that fail")
        + withVerdict(analysis, Verdict::Unknown, "Where the files cannot tell")
        + section("Could not be read", escapedAll(analysis.environment.unreadable));
    for (const auto& [title, entries] : analysis.inventory)
        text += section(title, escapedAll(entries), 60);
    return text;
}

} // namespace ldscope::gui
