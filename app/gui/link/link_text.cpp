#include "app/gui/link/link_text.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/code_colors.h"
#include "app/gui/widgets/rich_text.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope::gui {
namespace {

using namespace linking;

constexpr std::size_t mostListed = 12;

QString bulletsAndRest(QStringList items, std::size_t total)
{
    if (total > static_cast<std::size_t>(items.size()))
        items << html::muted(QStringLiteral("and %1 more").arg(number(total - items.size())));
    return html::bullets(items);
}

QString memberLink(const Link& link, UnitId id)
{
    const auto label = html::escaped(link.unit(id).label());
    return link.unit(id).isMember()
        ? html::link({"link", Location::Kind::Text, link.unit(id).path(), std::to_string(id)}, label)
        : label;
}

QString sizeBars(const LinkResult& result)
{
    const auto sizes = sizesOf(*result.link, result.advice.proposal.outcome);
    QString rows;
    // A table for each bar, as the columns of one table would all have the same width.
    const auto add = [&](const char* title, std::uint64_t bytes, const QColor& color) {
        const auto share = std::max<std::uint64_t>(1, 55 * bytes / std::max<std::uint64_t>(1, sizes.whole));
        rows += QStringLiteral("<table width='100%' cellspacing='0' style='margin-top:3px'><tr>"
                               "<td width='25%'>%1</td><td width='%2%' bgcolor='%3'></td>"
                               "<td width='%4%' style='padding-left:8px'>%5</td></tr></table>")
                    .arg(html::muted(title), QString::number(share), color.name(), QString::number(75 - share),
                         shown(sizeInWords(bytes)));
    };
    add("As linked", sizes.linked, theme().muted);
    add("As proposed", sizes.proposed, theme().success);
    if (result.advice.smaller)
        add("No whole archives", sizesOf(*result.link, result.advice.smaller->outcome).proposed, theme().accent);
    add("All archives whole", sizes.whole, theme().warning);
    return html::heading("Code and data, before the linker merges or collects any") + rows;
}

QString candidateHtml(const Link& link, const Registrar& candidate)
{
    auto badge = html::badge("weak", theme().muted, theme().panel);
    if (candidate.linked)
        badge = html::badge("linked", theme().accent, theme().accentTint);
    else if (candidate.chosen && candidate.trace.isStrong())
        badge = html::badge("keep", theme().success, theme().successTint);
    else if (candidate.chosen)
        badge = html::badge("keep?", theme().warning, theme().warningTint);
    const auto cost = link.costOf(candidate.trace.unit).bytes;
    return badge + ' ' + memberLink(link, candidate.trace.unit) + ' ' + html::escaped(candidate.trace.evidence)
        + (cost > 0 ? html::muted(shown(" +" + sizeInWords(cost))) : QString());
}

QString candidatesHtml(const Link& link, std::string_view title, const std::vector<Registrar>& candidates)
{
    QStringList items;
    for (const auto& candidate : candidates | std::views::take(mostListed))
        items << candidateHtml(link, candidate);
    return items.isEmpty() ? QString() : html::heading(title) + bulletsAndRest(items, candidates.size());
}

QString copyable(const std::string& text, const QString& language)
{
    // Colouring takes a while, and the page is drawn on the GUI thread.
    const auto code =
        text.size() < 4000 ? codeHtml(shownLines(text), language) : html::mono(text.substr(0, 4000).append(" …"));
    return html::box(code) + html::copyLink(text);
}

QString proposalHtml(const LinkResult& result, std::string_view title, const Proposal& proposal)
{
    auto text = html::heading(title) + copyable(commandLine(*result.link, proposal), "Bash")
        + html::muted(html::escaped(" and run it in " + result.link->command.directory));
    if (proposal.extracts() && !result.extracted)
        text += html::box("Some members have no symbol for -u, so the command names them as files. "
                          "<b>Extract Members</b> writes them.",
                          theme().warningTint);
    return proposal.cmake.empty() ? text
                                  : text + html::heading("In CMake") + copyable(join(proposal.cmake, "\n"), "CMake");
}

QString symbolsHtml(std::string_view title, const Object& object, bool defined)
{
    constexpr qsizetype most = 100;
    QStringList items;
    std::size_t total = 0;
    for (const auto& symbol : object.symbols)
        if (symbol.isDefined() == defined && ++total <= most)
            items << html::mono(readableName(symbol.name));
    total -= static_cast<std::size_t>(items.removeDuplicates()); // a destructor's variants read the same
    return items.isEmpty() ? QString() : html::heading(title) + bulletsAndRest(items, total);
}

} // namespace

QString linkHeadline(const LinkResult& result)
{
    const auto& link = *result.link;
    const auto members = counted(result.members.size(), "member");
    if (link.isListing())
        return shown(fmt::format("{}, {} with static initializers", members, link.dropped.size()));
    const auto linked = std::ranges::count_if(result.members, [&](UnitId id) { return link.outcome.isLinked(id); });
    return shown(fmt::format("{} takes {} of {}", nameOf(link.files.plan.linker), linked, members));
}

QString adviceHtml(const LinkResult& result)
{
    const auto& link = *result.link;
    const auto& advice = result.advice;
    QString text;
    for (const auto& finding : advice.findings | std::views::take(mostListed))
        text += html::box(
            html::badge(nameOf(finding.severity), theme().colorOf(finding.severity), theme().tintOf(finding.severity))
                + ' ' + html::escaped(finding.summary),
            theme().tintOf(finding.severity));
    if (advice.findings.empty())
        text += html::box(link.isListing() ? "Give a link command to see which of these members it takes."
                                           : "No problem found.",
                          link.isListing() ? theme().panel : theme().successTint);
    for (const auto& note : link.files.notes)
        text += html::box(html::escaped(note));
    if (!link.isListing())
        text += sizeBars(result);
    for (const auto& need : advice.needs | std::views::take(mostListed))
        text += candidatesHtml(link, "Members with an initializer that show " + need.name, need.candidates);
    if (advice.needs.size() > mostListed)
        text += html::heading(
            fmt::format("The Members tab marks what the other {} names keep.", advice.needs.size() - mostListed));
    text += candidatesHtml(link, "Members that pass registrations on", advice.listeners);
    if (changesCommand(link, advice.proposal))
        text += proposalHtml(result, "Proposed command", advice.proposal);
    if (advice.smaller)
        text +=
            proposalHtml(result, "Without whole archives, if the program needs no other initializer", *advice.smaller);
    return text;
}

QString memberHtml(const LinkResult& result, UnitId id)
{
    const auto& link = *result.link;
    const auto& object = link.unit(id).member->object;
    auto text = "<p style='margin:0'><b>" + html::escaped(link.unit(id).path()) + "</b></p>";
    if (!link.isListing() || !object.problem.empty()) {
        const auto chain = link.chain(id);
        QStringList steps;
        for (const auto step : chain | std::views::take(200))
            steps << memberLink(link, step) + html::muted(": " + html::escaped(link.reason(step)));
        text += html::heading(link.outcome.isLinked(id) ? "Why it is linked" : "Why it is not linked")
            + bulletsAndRest(steps, chain.size());
    }
    QStringList initializers;
    for (const auto& initializer : object.initializers | std::views::take(100))
        initializers << html::mono(readableInitializer(initializer.name))
                + (initializer.onlyIostreams ? html::muted(" only sets up iostreams") : QString());
    if (!initializers.isEmpty())
        text += html::heading("Static initializers") + bulletsAndRest(initializers, object.initializers.size());
    return text + symbolsHtml("Defines", object, true) + symbolsHtml("Needs", object, false);
}

} // namespace ldscope::gui
