#include "app/cli/base/print_document.h"

#include "app/cli/base/terminal.h"
#include "core/report/html.h"
#include "core/report/markdown.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace ldscope::cli {
namespace {

Span styled(const doc::Span& span)
{
    using enum Style;
    static constexpr std::array styles{Plain, Bold, Dim, Red, Yellow, Cyan, Green, Green};
    return {span.text, styles.at(std::to_underlying(span.tone))};
}

Spans styled(const doc::Text& text, Spans lead = {})
{
    for (const auto& span : text)
        lead.push_back(styled(span));
    return lead;
}

// Nesting shows as indentation. A label or a marker stands in the indentation of the first line that follows it.
class DocumentPrinter {
public:
    explicit DocumentPrinter(Terminal& terminal)
        : m_terminal(terminal)
    {
    }

    void print(const doc::Blocks& blocks)
    {
        for (const auto& block : blocks)
            if (!isEmpty(block))
                print(block);
    }

private:
    void print(const doc::Block& block)
    {
        using enum doc::Block::Kind;
        switch (block.kind) {
        case Paragraph:
            return paragraph(block.text);
        case Item:
            return item(block);
        case Signatures:
            line({{"- wanted", doc::Tone::Error}, {"  "}, {"+ found", doc::Tone::Good}, block.note});
            [[fallthrough]];
        case Code:
            return indented(styled(block.label), [&] {
                for (const auto& row : block.rows)
                    line(row);
            });
        case Table:
            return table(block);
        case More:
            return line({{block.text.front().text + " (--all lists them)", doc::Tone::Muted}});
        case Actions:
            return;
        case Group:
        case Notice:
            return print(block.children);
        case Field:
            return indented({fmt::format("{:<10}", block.label.text), Style::Dim}, [&] { print(block.children); });
        case Section:
            return section(block);
        case Card:
            return card(block);
        }
    }

    void item(const doc::Block& block)
    {
        indented(styled(block.label), [&] {
            paragraph(block.text);
            indented({block.label.text.empty() ? "  " : ""}, [&] { print(block.children); });
        });
    }

    void table(const doc::Block& block)
    {
        std::vector<Spans> rows;
        if (!block.text.empty() && !block.text.front().text.empty()) {
            rows.push_back(styled(block.text));
            for (auto& title : rows.front())
                title.style = Style::Dim;
        }
        for (const auto& row : block.rows)
            rows.push_back(styled(row));
        m_terminal.table(rows, std::string(m_indent, ' '));
        takeLead();
    }

    void section(const doc::Block& block)
    {
        const bool hasTitle = !block.label.text.empty();
        if (hasTitle)
            line({{block.label.text, doc::Tone::Strong}, block.note});
        const bool indents = hasTitle && block.children.front().kind != doc::Block::Kind::Card;
        indented({indents ? "  " : ""}, [&] { print(block.children); });
        blankLine();
    }

    void card(const doc::Block& block)
    {
        line({block.label, {" [" + block.note.text + "]", doc::Tone::Muted}});
        indented({"  "}, [&] {
            paragraph(block.text);
            print(block.children);
        });
        blankLine();
    }

    void indented(const Span& prefix, const std::function<void()>& printContents)
    {
        m_lead.push_back(prefix);
        m_indent += prefix.text.size();
        printContents();
        m_indent -= prefix.text.size();
        m_lead = {{std::string(m_indent, ' ')}};
    }

    Spans takeLead()
    {
        m_afterBlank = false;
        return std::exchange(m_lead, {{std::string(m_indent, ' ')}});
    }

    void line(const doc::Text& text) { m_terminal.spans(styled(text, takeLead())); }
    void paragraph(const doc::Text& text) { m_terminal.paragraph(takeLead(), styled(text)); }

    void blankLine()
    {
        if (!std::exchange(m_afterBlank, true))
            m_terminal.line();
    }

    Terminal& m_terminal;
    Spans m_lead; // what the next line starts with
    std::size_t m_indent = 0;
    bool m_afterBlank = false;
};

} // namespace

doc::Extent extentFor(const Arguments& arguments)
{
    return arguments.has("--markdown") || arguments.has("--html") ? doc::Extent::report()
                                                                  : doc::Extent::terminal(arguments.has("--all"));
}

void printDocument(Terminal& terminal, const doc::Document& document, const Arguments& arguments)
{
    if (arguments.has("--markdown"))
        terminal.raw(toMarkdown(document));
    else if (arguments.has("--html"))
        terminal.raw(toHtml(document));
    else
        DocumentPrinter(terminal).print(document.blocks);
}

} // namespace ldscope::cli
