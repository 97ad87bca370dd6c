#include "core/report/markdown.h"

#include "core/report/html.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

namespace ldscope::doc {
namespace {

// A run of backticks that nothing in `text` can close.
std::string fenceFor(std::string_view text, std::size_t shortest)
{
    std::size_t run = 0;
    for (const char c : text) {
        run = c == '`' ? run + 1 : 0;
        shortest = std::max(shortest, run + 1);
    }
    return std::string(shortest, '`');
}

std::string codeSpan(std::string_view text)
{
    return fmt::format("{0}{1}{2}{1}{0}", fenceFor(text, 1), text.contains('`') ? " " : "", text);
}

bool couldBeMarkup(std::string_view word)
{
    return word.find_first_of("\\`*_[]<>&|~#$@/") != std::string_view::npos || word.contains("www.")
        || word.substr(0, word.size() - 1).contains(':');
}

// Backslashes would not stop GitHub from linking "@rpath" or "#12". Code spans do, and the words that need
// them are paths and symbols anyway.
std::string inert(std::string_view text)
{
    Strings words;
    Strings code;
    const auto flush = [&](std::string_view punctuation) {
        if (!code.empty())
            words.push_back(codeSpan(join(std::exchange(code, {}), " ")).append(punctuation));
    };
    for (const auto word : split(text, ' ')) {
        if (word.empty())
            continue;
        if (!couldBeMarkup(word)) {
            flush("");
            words.emplace_back(word);
            continue;
        }
        const auto end = std::max<std::size_t>(word.find_last_not_of(".,;:") + 1, 1);
        code.emplace_back(word.substr(0, end));
        if (end < word.size())
            flush(word.substr(end));
    }
    flush("");
    return join(words, " ");
}

// At the start of a line, "- ", "+ ", "=" and "1. " are markup too.
std::string inertLine(std::string_view text)
{
    static const RE2 marker(R"(^(\d+)([.)](?: |$))|^([-+=]))");
    auto line = inert(text);
    RE2::Replace(&line, marker, R"(\1\\\2\3)");
    return line;
}

std::string fenced(std::string_view language, const std::vector<Text>& rows)
{
    std::string text;
    for (const auto& row : rows)
        text += pageText(row) + '\n';
    return fmt::format("{0}{1}\n{2}{0}\n", fenceFor(text, 3), language, text);
}

std::string markdownTable(const Block& block)
{
    const auto line = [](const Text& cells) {
        std::string text;
        for (const auto& cell : cells)
            text += fmt::format("| {} ", replaceAll(inert(cell.onPage()), "|", "\\|"));
        return text + "|\n";
    };
    const auto columns = block.rows.front().size();
    auto text = line(block.text.empty() ? Text(columns) : block.text) + line(Text(columns, {"---"}));
    for (const auto& row : block.rows)
        text += line(row);
    return text;
}

std::string markdownOf(const Block& block, std::size_t level);

// Blank lines part blocks, but not the items of one list. `level` is that of the headings among them.
std::string markdownOf(const Blocks& blocks, std::size_t level)
{
    std::string text;
    bool afterItem = false;
    for (const auto* block : inPageOrder(blocks)) {
        const auto part = markdownOf(*block, level);
        const bool isItem = block->kind == Block::Kind::Item;
        if (!text.empty() && !part.empty() && !(isItem && afterItem))
            text += '\n';
        text += part;
        afterItem = isItem;
    }
    return text;
}

std::string markdownItem(const Block& block, std::size_t level)
{
    const auto& marker = block.label.onPage();
    const bool isNumber = matchesGlob("[0-9]*. ", marker);
    const auto bullet = isNumber ? marker : "- ";
    const auto line = (isNumber ? "" : marker) + pageText(block.text);
    const bool isCode = block.text.size() == 1 && block.text.front().face == Face::Code;
    auto text = bullet + (isCode ? codeSpan(line) : inertLine(line)) + '\n';
    const auto children = markdownOf(block.children, level);
    for (const auto row : lines(children))
        text += fmt::format("{:{}}{}\n", "", bullet.size(), row);
    return text;
}

std::string markdownOf(const Block& block, std::size_t level)
{
    using enum Block::Kind;
    const auto& label = block.label.onPage();
    const auto heading = [&](const std::string& title) {
        return fmt::format("{:#<{}} {}\n\n", "", level, inert(title));
    };
    if (!block.fold.empty())
        return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", escapeHtml(block.fold),
                           markdownOf(block.children, level));
    switch (block.kind) {
    case Paragraph:
    case More: {
        const auto text = inertLine(pageText(block.text));
        return text.empty() ? text : text + '\n';
    }
    case Item:
        return markdownItem(block, level);
    case Code:
        return fenced("text", block.rows);
    case Table:
        return markdownTable(block);
    case Signatures:
        return inert("Wanted (-) and found (+)" + block.note.onPage()) + "\n\n" + fenced("diff", block.rows);
    case Actions:
        return {};
    case Card:
        return heading(fmt::format("{} ({}: {})", block.note.onPage(), label, block.note.text))
            + inertLine(pageText(block.text)) + "\n\n" + markdownOf(block.children, level + 1);
    case Section:
    case Field:
    case Group:
    case Notice:
        break;
    }
    if (label.empty())
        return markdownOf(block.children, level);
    if (block.kind == Section)
        return heading(label + block.note.onPage()) + markdownOf(block.children, level + 1);
    return fmt::format("**{}**\n\n{}", inert(label), markdownOf(block.children, level));
}

} // namespace

std::string toMarkdown(const Document& document)
{
    // What has no title is pasted under someone else's headings.
    return markdownOf(forSharing(document), document.title.empty() ? 3 : 1);
}

} // namespace ldscope::doc
