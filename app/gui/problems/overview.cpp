#include "app/gui/problems/overview.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/block_html.h"
#include "app/gui/widgets/headline.h"
#include "app/gui/widgets/rich_text.h"
#include "core/load_text/load_text.h"

namespace ldscope::gui {
namespace {

doc::Block filesByReason(const Analysis& analysis, Verdict verdict, const char* title, doc::Extent extent)
{
    std::map<std::string_view, Strings> byReason;
    for (const BinaryResult& file : analysis.binaries)
        if (hasVerdict(file, verdict))
            byReason[file.reason].push_back(analysis.display(file.path));
    const auto describeGroup = [&](const auto& group) {
        const auto& [reason, paths] = group;
        return doc::item({doc::linked(paths.front(), {doc::Reference::Kind::File, paths.front()}),
                          {paths.size() > 1 ? " and " + std::to_string(paths.size() - 1) + " more\n" : "\n"},
                          {withoutRoot(analysis, reason), doc::Tone::Muted}});
    };
    return doc::field({title}, doc::firstOf(byReason, extent.limit(3), describeGroup));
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

QString overviewHtml(const AnalysisPtr& shownAnalysis, doc::Extent extent)
{
    const Analysis& analysis = *shownAnalysis;
    const bool healthy = countOf(analysis.findings, Severity::Error) == 0;
    const QString headline = QString(healthy ? "✓ " : "") + headlineOf(analysis);
    QString text = html::box("<p style='margin:6px; font-size:x-large; font-weight:600'>"
                                 + html::colored(headline, healthy ? theme().success : theme().error)
                                 + "</p><p style='margin:6px'>" + verdictCounts(analysis) + "</p>",
                             healthy ? theme().successTint : theme().errorTint);
    if (const BinaryResult* const archive = loneArchive(analysis))
        text += html::box(html::link(Location::ofFile(analysis.display(archive->path)).on("link"),
                                     "List the members, symbols and initializers of this static library"));
    doc::Blocks lists{filesByReason(analysis, Verdict::Fails, "Files that fail", extent),
                      filesByReason(analysis, Verdict::Unknown, "Where the files cannot tell", extent),
                      doc::field({"Could not be read"}, doc::listOf(analysis.environment.unreadable, extent.limit(3)))};
    for (const auto& [title, entries] : analysis.inventory)
        lists.push_back(doc::field({title}, doc::listOf(entries, extent.limit(20))));
    return text + facts(analysis) + blockHtml(doc::group(std::move(lists)), {shownAnalysis});
}

} // namespace ldscope::gui
