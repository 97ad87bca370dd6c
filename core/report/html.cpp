#include "core/report/html.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace ldscope::doc {
namespace {

constexpr std::string_view pageHead = R"(<!DOCTYPE html>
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
.strong, .error { font-weight: bold; }
.muted { opacity: .7; }
pre .error { background: #f004; }
pre .good { background: #0b04; font-weight: bold; }
</style>
)";

std::string element(std::string_view tag, std::string_view html)
{
    return html.empty() ? "" : fmt::format("<{0}>{1}</{0}>\n", tag, html);
}

std::string htmlOf(const Text& text)
{
    static constexpr std::array classes{"", "strong", "muted", "error", "warning", "note", "good", "advice"};
    std::string html;
    for (const auto& span : text)
        html += span.tone == Tone::Plain || span.onPage().empty()
            ? escapeHtml(span.onPage())
            : fmt::format("<span class=\"{}\">{}</span>", classes.at(std::to_underlying(span.tone)),
                          escapeHtml(span.onPage()));
    return html;
}

std::string preformatted(const std::vector<Text>& rows)
{
    Strings html;
    for (const auto& row : rows)
        html.push_back(htmlOf(row));
    return element("pre", join(html, "\n"));
}

std::string htmlTable(const Block& block)
{
    const auto line = [](std::string_view tag, const Text& cells) {
        std::string html;
        for (const auto& cell : cells)
            html += fmt::format("<{0}>{1}</{0}>", tag, htmlOf({cell}));
        return element("tr", html);
    };
    auto html = line("th", block.text);
    for (const auto& row : block.rows)
        html += line("td", row);
    return element("table", html);
}

std::string htmlOf(const Block& block, std::size_t level);

// `level` is that of the headings among the blocks.
std::string htmlOf(const Blocks& blocks, std::size_t level)
{
    std::string html;
    std::string items;
    for (const auto* block : inPageOrder(blocks)) {
        if (block->kind == Block::Kind::Item)
            items += htmlOf(*block, level);
        else
            html += element("ul", std::exchange(items, {})) + htmlOf(*block, level);
    }
    return html + element("ul", items);
}

std::string htmlOf(const Block& block, std::size_t level)
{
    using enum Block::Kind;
    const auto& label = block.label.onPage();
    const auto heading = [&](const std::string& title) {
        return element(fmt::format("h{}", level), escapeHtml(title));
    };
    if (!block.fold.empty())
        return element("details", element("summary", escapeHtml(block.fold)) + htmlOf(block.children, level));
    switch (block.kind) {
    case Paragraph:
    case More:
        return element("p", htmlOf(block.text));
    case Item:
        return element("li", escapeHtml(label) + htmlOf(block.text) + htmlOf(block.children, level));
    case Code:
        return preformatted(block.rows);
    case Table:
        return htmlTable(block);
    case Signatures:
        return element("p", "Wanted (-) and found (+)" + escapeHtml(block.note.onPage())) + preformatted(block.rows);
    case Actions:
        return {};
    case Card:
        return heading(fmt::format("{} ({}: {})", block.note.onPage(), label, block.note.text))
            + element("p", htmlOf(block.text)) + htmlOf(block.children, level + 1);
    case Section:
        return heading(label + block.note.onPage()) + htmlOf(block.children, label.empty() ? level : level + 1);
    case Field:
    case Group:
    case Notice:
        break;
    }
    return element("p", element("strong", escapeHtml(label))) + htmlOf(block.children, level);
}

} // namespace

std::string escapeHtml(std::string_view text)
{
    const auto withoutTags = replaceAll(replaceAll(replaceAll(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    return replaceAll(withoutTags, "\"", "&quot;");
}

std::string toHtml(const Document& document)
{
    const auto whole = forSharing(document);
    return fmt::format("{}<title>{}</title>\n</head>\n<body>\n{}</body>\n</html>\n", pageHead,
                       escapeHtml(whole.label.onPage()), htmlOf(whole, 1));
}

} // namespace ldscope::doc
