#include "core/report/markdown.h"

#include "core/report/check_document.h"
#include "core/report/html.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

using Block = Document::Block;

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
    auto line = inert(text);
    const auto at = line.find_first_not_of("0123456789");
    if (at == std::string::npos)
        return line;
    const bool endsWord = at + 1 == line.size() || line[at + 1] == ' ';
    if (at == 0 ? std::string_view("-+=").contains(line[at]) : endsWord && std::string_view(".)").contains(line[at]))
        line.insert(at, "\\");
    return line;
}

std::string fenced(std::string_view language, const Strings& rows)
{
    const auto text = join(rows, "\n");
    return fmt::format("{0}{1}\n{2}\n{0}\n", fenceFor(text, 3), language, text);
}

std::string table(const std::vector<Strings>& rows)
{
    std::string text;
    for (const auto& row : rows) {
        for (const auto& cell : row)
            text += fmt::format("| {} ", replaceAll(inert(cell), "|", "\\|"));
        text += "|\n";
        if (&row == &rows.front())
            text += fmt::format("|{}|\n", join(Strings(row.size(), "---"), "|"));
    }
    return text;
}

std::string signatures(const Block& block)
{
    Strings rows;
    for (const auto& line : signatureLines(block.signatures)) {
        rows.push_back({line.sign, ' '});
        for (const auto& piece : line.pieces)
            rows.back() += piece.text;
    }
    return fenced("diff", rows);
}

std::string render(const Block& block)
{
    std::string text = block.label.empty() ? "" : fmt::format("**{}**\n\n", inert(block.label));
    switch (block.kind) {
    case Block::Kind::Heading:
        return fmt::format("{} {}\n", std::string(static_cast<std::size_t>(block.level), '#'), inert(block.label));
    case Block::Kind::Paragraph:
        return block.label.empty() ? inertLine(block.items.front()) + "\n"
                                   : fmt::format("**{}:** {}\n", inert(block.label), inert(block.items.front()));
    case Block::Kind::List:
    case Block::Kind::Steps:
        for (std::size_t i = 0; i < block.items.size(); ++i)
            text += fmt::format("{} {}\n", block.kind == Block::Kind::List ? "-" : fmt::format("{}.", i + 1),
                                inertLine(block.items[i]));
        return text;
    case Block::Kind::Code:
        return text + fenced("text", block.items);
    case Block::Kind::Table:
        return table(block.rows);
    case Block::Kind::Signatures:
        return text + signatures(block);
    case Block::Kind::Fold:
        return fmt::format("<details><summary>{}</summary>\n", escapeHtml(block.label));
    case Block::Kind::EndFold:
        return "</details>\n";
    }
    return text;
}

} // namespace

std::string toMarkdown(const Document& document)
{
    Strings blocks;
    for (const auto& block : document.blocks())
        blocks.push_back(render(block));
    return join(blocks, "\n");
}

std::string toMarkdown(const Finding& finding, std::string_view home)
{
    return toMarkdown(findingDocument(finding, home));
}

std::string checkMarkdown(const Analysis& analysis)
{
    return toMarkdown(checkDocument(analysis));
}

} // namespace ldscope
