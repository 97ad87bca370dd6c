#include "core/report/html.h"

#include "core/report/check_document.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

using Block = Document::Block;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --line: #8885; --shade: #8881; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h1, p, li, td, pre { overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid var(--line); }
h3 { font-size: 1.05rem; margin-top: 1.5rem; }
pre { background: var(--shade); padding: .7rem; border-radius: 6px; white-space: pre-wrap; font-size: 13px; }
table { border-collapse: collapse; margin: .7rem 0; }
th, td { border: 1px solid var(--line); padding: .2rem .6rem; text-align: left; vertical-align: top; }
th { background: var(--shade); }
summary { cursor: pointer; margin: .4rem 0; }
del, ins { font-weight: bold; text-decoration: none; }
del { background: #f004; }
ins { background: #0b04; }
</style>
)";

std::string element(std::string_view tag, std::string_view text)
{
    return fmt::format("<{0}>{1}</{0}>", tag, escapeHtml(text));
}

std::string table(const std::vector<Strings>& rows)
{
    std::string html = "<table>\n";
    for (const auto& row : rows) {
        html += "<tr>";
        for (const auto& cell : row)
            html += element(&row == &rows.front() ? "th" : "td", cell);
        html += "</tr>\n";
    }
    return html + "</table>";
}

std::string signatures(const Block& block)
{
    std::string html = "<pre>";
    for (const auto& line : signatureLines(block.signatures)) {
        html += {line.sign, ' '};
        for (const auto& piece : line.pieces)
            html += piece.differs ? element(line.sign == '+' ? "ins" : "del", piece.text) : escapeHtml(piece.text);
        html += '\n';
    }
    return html + "</pre>";
}

std::string render(const Block& block)
{
    std::string html = block.label.empty() ? "" : fmt::format("<p>{}</p>\n", element("strong", block.label));
    switch (block.kind) {
    case Block::Kind::Heading:
        return element(fmt::format("h{}", block.level), block.label);
    case Block::Kind::Paragraph:
        return fmt::format("<p>{}{}</p>", block.label.empty() ? "" : element("strong", block.label + ":") + " ",
                           escapeHtml(block.items.front()));
    case Block::Kind::List:
    case Block::Kind::Steps: {
        std::string items;
        for (const auto& item : block.items)
            items += element("li", item) + "\n";
        return html + fmt::format("<{0}>\n{1}</{0}>", block.kind == Block::Kind::List ? "ul" : "ol", items);
    }
    case Block::Kind::Code:
        return html + element("pre", join(block.items, "\n"));
    case Block::Kind::Table:
        return table(block.rows);
    case Block::Kind::Signatures:
        return html + signatures(block);
    case Block::Kind::Fold:
        return "<details>" + element("summary", block.label);
    case Block::Kind::EndFold:
        return "</details>";
    }
    return html;
}

} // namespace

std::string escapeHtml(std::string_view text)
{
    const auto withoutTags = replaceAll(replaceAll(replaceAll(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    return replaceAll(withoutTags, "\"", "&quot;");
}

std::string toHtml(const Document& document)
{
    const auto& blocks = document.blocks();
    std::string html(head);
    html += element("title", blocks.empty() ? "" : blocks.front().label) + "\n</head>\n<body>\n";
    for (const auto& block : blocks)
        html += render(block) + "\n";
    return html + "</body>\n</html>\n";
}

std::string toHtml(const Finding& finding, std::string_view home)
{
    return toHtml(findingDocument(finding, home));
}

std::string checkHtml(const Analysis& analysis)
{
    return toHtml(checkDocument(analysis));
}

} // namespace ldscope
