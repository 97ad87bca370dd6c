#include "core/report/html.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace ldscope::doc {
namespace {

constexpr std::string_view pageHead =
#include "page_head.inc"
    ;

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
