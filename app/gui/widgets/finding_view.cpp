#include "app/gui/widgets/finding_view.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/code_colors.h"
#include "app/gui/widgets/rich_text.h"
#include "core/base/paths.h"
#include "core/names/demangle.h"
#include "core/names/nearest.h"
#include "core/report/markdown.h"

#include <QDir>

#include <ranges>

namespace ldscope::gui {
namespace {

constexpr std::size_t mostFiles = 12;
constexpr std::size_t mostSymbols = 10;
constexpr std::size_t mostAligned = 2;
constexpr std::size_t moreAtOnce = 100; // a document of thousands of rows takes too long to lay out
constexpr std::string_view morePage = "more";

QString signatureCell(const std::vector<MarkedText>& pieces, bool isParameter, const QColor& color, const QColor& tint)
{
    QString text;
    for (const MarkedText& piece : pieces)
        text += piece.differs ? QStringLiteral("<b style='color:%1; background-color:%2'>%3</b>")
                                    .arg(color.name(), tint.name(), html::mono(piece.text))
                              : codeHtml(shown(piece.text));
    // What wraps hangs further in than a parameter, so that it does not read as another.
    return QStringLiteral("<td width='50%' style='padding-right:10px'><p style='margin:0 0 0 36px; text-indent:%1px'>")
               .arg(isParameter ? -18 : -36)
        + text + "</p></td>";
}

// A finding as HTML, a section a function.
struct FindingText {
    Finding finding;
    AnalysisPtr analysis;
    QString preface;

    QString operator()(std::size_t extra) const
    {
        return header() + preface + fix() + signatures() + evidence() + loaderMessage() + packages()
            + files("Files affected", finding.binaries, extra) + files("Other files involved", finding.related, extra)
            + symbols(extra);
    }

    bool holds(const std::string& path) const
    {
        return analysis && !path.empty() && analysis->find(path) != BinaryId::None;
    }

    std::string markdown() const
    {
        return toMarkdown(finding, analysis ? analysis->environment.home : QDir::homePath().toStdString());
    }

    QString header() const
    {
        QStringList actions;
        if (!finding.binaries.empty() && holds(finding.binaries.front())) {
            const std::string& path = finding.binaries.front();
            actions << html::link(Location::ofFile(path).on("graph"), "Show in the graph");
            if (analysis->binary(analysis->find(path)).load)
                actions << html::link(Location::ofFile(path, "steps"), "Step through the load");
        }
        if (finding.kind == FindingKind::InitializerDropped && !finding.symbols.empty())
            actions << html::link(Location::ofNeed(finding.symbols.front().name), "Open the link lab");
        actions << html::link(Location::ofLesson(finding.kind), "Learn why this happens");
        actions << html::copyLink(markdown(), "Copy as Markdown");
        return "<p style='margin:0'>"
            + html::badge(nameOf(finding.severity), theme().colorOf(finding.severity), theme().tintOf(finding.severity))
            + "&nbsp; " + html::muted(html::escaped(titleOf(finding.kind)))
            + "</p><p style='margin-top:8px; margin-bottom:8px; font-size:large; font-weight:600'>"
            + html::escaped(finding.summary) + "</p><p style='margin:0'>" + actions.join(html::muted(" &nbsp;·&nbsp; "))
            + "</p>";
    }

    QString fix() const
    {
        if (finding.fix.empty() && finding.commands.empty())
            return {};
        QString text = html::heading("What to do") + "<p style='margin:0'>" + html::escaped(finding.fix) + "</p>";
        for (const std::string& command : finding.commands)
            text += commandBox(command);
        return text;
    }

    QString signatureTitle(const char* verb, const std::string& path, const std::string& name) const
    {
        const QString file = html::escaped(fileName(path));
        QString title = html::muted(verb);
        if (!path.empty())
            title = (holds(path) ? html::link(Location::ofFile(path), file) : file) + ' '
                + html::muted(QString(verb).toLower());
        if (analysis)
            title += ' ' + html::link(Location::ofSymbol(name, path), "this symbol");
        return "<td width='50%' style='padding-bottom:6px'>" + title + "</td>";
    }

    QString signatures() const
    {
        const auto hasNearest = [](const FindingSymbol& symbol) { return !symbol.nearest.empty(); };
        QString text;
        for (const FindingSymbol& symbol :
             finding.symbols | std::views::filter(hasNearest) | std::views::take(mostAligned)) {
            QString rows = "<tr>" + signatureTitle("Needs", symbol.neededBy, symbol.name)
                + signatureTitle("Has", symbol.nearestIn, symbol.nearest) + "</tr>";
            rows += signatureRows(symbol.name, symbol.nearest);
            text += html::box("<table width='100%' cellspacing='0'>" + rows + "</table>");
        }
        return text.isEmpty() ? text : html::heading("What differs") + text;
    }

    QString evidence() const
    {
        QStringList items;
        for (const std::string& sentence : finding.evidence)
            items << html::escaped(sentence);
        return items.isEmpty() ? QString() : html::heading("Evidence") + html::bullets(items);
    }

    QString loaderMessage() const
    {
        if (finding.loaderMessage.empty())
            return {};
        return html::heading("The error message") + html::box(html::mono(finding.loaderMessage));
    }

    QString packages() const
    {
        QStringList items;
        for (const FindingPackage& package : finding.packages) {
            const bool known = analysis && analysis->environment.findPackage(package.name) != PackageId::None;
            items << (known ? html::packageLink(package.name, package.version)
                            : html::escaped(package.name + ' ' + package.version))
                    + " &nbsp;" + html::muted(html::escaped(package.whyInstalled));
        }
        return items.isEmpty() ? QString() : html::heading("Packages") + html::bullets(items);
    }

    static QString list(std::string_view title, QStringList items, std::size_t total)
    {
        if (const std::size_t rest = total - static_cast<std::size_t>(items.size()))
            items << html::link(Location::ofPage(morePage), QStringLiteral("and %1 more").arg(number(rest)));
        return items.isEmpty() ? QString() : html::heading(title) + html::bullets(items);
    }

    QString files(std::string_view title, const Strings& paths, std::size_t extra) const
    {
        QStringList items;
        for (const std::string& path : paths | std::views::take(mostFiles + extra))
            items << (holds(path) ? html::fileLink(path) : html::escaped(path));
        return list(title, items, paths.size());
    }

    QString symbols(std::size_t extra) const
    {
        QStringList items;
        for (const FindingSymbol& symbol : finding.symbols | std::views::take(mostSymbols + extra))
            items << (analysis ? html::symbolLink(symbol.name, symbol.neededBy)
                               : codeHtml(shown(readableName(symbol.name))));
        return list("Symbols", items, finding.symbols.size());
    }
};

} // namespace

QString commandBox(std::string_view command)
{
    return html::box("<table width='100%' cellspacing='0'><tr><td>" + html::mono(command)
                     + "</td><td width='50' align='right'>" + html::copyLink(command) + "</td></tr></table>");
}

QString signatureRows(std::string_view wanted, std::string_view found)
{
    QString rows;
    const std::vector<SignatureRow> aligned = alignSignatures(wanted, found);
    for (const SignatureRow& row : aligned) {
        const bool isParameter = &row != &aligned.front() && &row != &aligned.back();
        rows += "<tr>" + signatureCell(row.wanted, isParameter, theme().error, theme().errorTint)
            + signatureCell(row.found, isParameter, theme().success, theme().successTint) + "</tr>";
    }
    return rows;
}

FindingView::FindingView(QWidget* parent)
    : RichView(parent)
{
    setObjectName("finding");
    setAccessibleName(tr("Finding"));
    connect(
        this, &QTextBrowser::anchorClicked, this,
        [this](const QUrl& url) {
            if (Location::fromUrl(url).page != morePage)
                return;
            m_extra += moreAtOnce;
            renderInPlace();
        },
        Qt::QueuedConnection);
}

void FindingView::setFinding(const Finding& finding, const AnalysisPtr& analysis, const QString& preface)
{
    m_extra = 0;
    setContent([this, text = FindingText{finding, analysis, preface}] { return text(m_extra); });
}

void FindingView::clearFinding()
{
    setContent({});
}

} // namespace ldscope::gui
