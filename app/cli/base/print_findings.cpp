#include "app/cli/base/print_findings.h"

#include "core/names/demangle.h"
#include "core/names/nearest.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope::cli {
namespace {

constexpr std::size_t labelWidth = 12;

Span label(std::string_view text)
{
    return {fmt::format("  {:<{}}", text, labelWidth - 2), Style::Dim};
}

void printList(Terminal& terminal, std::string_view title, const Strings& items, std::size_t most)
{
    for (std::size_t i = 0; i < std::min(items.size(), most); ++i)
        terminal.paragraph(label(i == 0 ? title : ""), items[i]);
    if (items.size() > most)
        terminal.spans({label(""), {fmt::format("and {} more (--all lists them)", items.size() - most), Style::Dim}});
}

// Like a diff, so that the differences show without colour too.
void printSignatures(Terminal& terminal, const FindingSymbol& symbol)
{
    const auto printSide = [&](const char* sign, const std::vector<MarkedText>& side, Style style) {
        std::vector<Span> spans{label(""), {sign, style}};
        for (const auto& piece : side)
            spans.push_back({piece.text, piece.differs ? style : Style::Plain});
        if (!side.empty())
            terminal.spans(spans);
    };
    terminal.spans({label("Symbol"),
                    {"- wanted", Style::Red},
                    {"  "},
                    {"+ found", Style::Green},
                    {symbol.nearestIn.empty() ? "" : " in " + symbol.nearestIn, Style::Dim}});
    for (const auto& row : alignSignatures(symbol.name, symbol.nearest)) {
        if (std::ranges::any_of(row.wanted, &MarkedText::differs)
            || std::ranges::any_of(row.found, &MarkedText::differs)) {
            printSide("- ", row.wanted, Style::Red);
            printSide("+ ", row.found, Style::Green);
        } else {
            printSide("  ", row.wanted, Style::Plain);
        }
    }
}

void printSymbols(Terminal& terminal, const std::vector<FindingSymbol>& symbols, bool everything)
{
    Strings plain;
    std::size_t aligned = 0;
    for (const auto& symbol : symbols) {
        if (!symbol.nearest.empty() && symbol.nearest != symbol.name && (everything || aligned++ == 0))
            printSignatures(terminal, symbol);
        else
            plain.push_back(readableName(symbol.name));
    }
    printList(terminal, aligned > 0 ? "Also" : "Symbols", plain, everything ? SIZE_MAX : 3);
}

} // namespace

void printFinding(Terminal& terminal, const Finding& finding, bool everything,
                  const std::vector<std::pair<std::string, std::string>>& rows)
{
    static constexpr std::array styles{Style::Red, Style::Yellow, Style::Cyan};
    const std::size_t most = everything ? SIZE_MAX : 5;
    terminal.spans({{std::string(nameOf(finding.severity)), styles.at(std::to_underlying(finding.severity))},
                    {fmt::format(" [{}]", nameOf(finding.kind)), Style::Dim}});
    terminal.paragraph({"  "}, finding.summary, Style::Bold);
    for (const auto& [title, text] : rows)
        terminal.paragraph(label(title), text);
    printList(terminal, "Files", finding.binaries, most);
    Strings packages;
    for (const auto& package : finding.packages)
        packages.push_back(std::string(trim(package.name + " " + package.version))
                           + (package.whyInstalled.empty() ? "" : ", " + package.whyInstalled));
    printList(terminal, "Packages", packages, most);
    printList(terminal, "Evidence", finding.evidence, everything ? SIZE_MAX : 8);
    printSymbols(terminal, finding.symbols, everything);
    if (!finding.loaderMessage.empty())
        for (const auto& [index, line] : std::views::enumerate(lines(finding.loaderMessage)))
            terminal.spans({label(index == 0 ? "Message" : ""), {std::string(line)}});
    if (!finding.fix.empty())
        terminal.paragraph(label("Fix"), finding.fix, Style::Green);
    for (const auto& command : finding.commands)
        terminal.spans({label(""), {"$ ", Style::Dim}, {command}});
    terminal.line();
}

} // namespace ldscope::cli
