#include "app/cli/base/terminal.h"

#include "app/cli/base/watch.h"
#include "core/host/terminal.h"
#include "core/host/this_process.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

namespace ldscope::cli {
namespace {

std::size_t columnsOf(std::string_view text)
{
    const auto startsCharacter = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; };
    return static_cast<std::size_t>(std::ranges::count_if(printable(text), startsCharacter));
}

// The lines that `text` takes in `room` columns, broken at spaces. A word is never split.
std::vector<std::string_view> wrapped(std::string_view text, std::size_t room)
{
    std::vector<std::string_view> rows;
    for (const auto given : split(text, '\n')) {
        std::string_view row = given.substr(0, 0);
        for (const auto word : split(given, ' ')) {
            if (row.empty())
                row = word;
            else if (room != SIZE_MAX && columnsOf(row) + columnsOf(word) >= room)
                rows.push_back(std::exchange(row, word));
            else
                row = {row.data(), row.size() + 1 + word.size()};
        }
        rows.push_back(row);
    }
    return rows;
}

} // namespace

Terminal::Terminal()
{
    if (!host::isTerminal(host::Stream::Output))
        return;
    m_colour = host::variable("NO_COLOR").value_or("").empty() && host::variable("TERM") != "dumb";
    if (const auto columns = host::terminalWidth(); columns && *columns >= 40)
        m_width = std::min<std::size_t>(*columns, 120);
}

void Terminal::line(std::string_view text, Style style)
{
    spans({{std::string(text), style}});
}

void Terminal::spans(const Spans& spans)
{
    static constexpr std::array codes{"", "1", "2", "1;31", "33", "32", "34", "36", "35"};
    std::string text;
    for (const auto& span : spans) {
        if (m_colour && span.style != Style::Plain && !span.text.empty())
            text += fmt::format("\x1b[{}m{}\x1b[0m", codes.at(std::to_underlying(span.style)), printable(span.text));
        else
            text += printable(span.text);
    }
    raw(text + '\n');
}

void Terminal::paragraph(Spans lead, const Spans& text)
{
    std::size_t indent = 0;
    for (const auto& span : lead)
        indent += columnsOf(span.text);
    std::string plain;
    std::vector<Style> styles; // of each byte
    for (const auto& span : text) {
        plain += span.text;
        styles.resize(plain.size(), span.style);
    }
    const auto room = m_width == SIZE_MAX ? SIZE_MAX : m_width - std::min(indent, m_width);
    for (const auto row : wrapped(plain, room)) {
        const auto start = static_cast<std::size_t>(row.data() - plain.data());
        for (auto at = start; at < start + row.size(); ++at) {
            if (at == start || styles[at] != styles[at - 1])
                lead.push_back({"", styles[at]});
            lead.back().text += plain[at];
        }
        spans(std::exchange(lead, {{std::string(indent, ' ')}}));
    }
}

void Terminal::table(const std::vector<Spans>& rows, std::string_view indent)
{
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], columnsOf(row[i].text));
    }
    for (const auto& row : rows) {
        Spans cells{{std::string(indent)}};
        for (std::size_t i = 0; i < row.size(); ++i) {
            cells.push_back(row[i]);
            if (i + 1 < row.size())
                cells.push_back({std::string(widths[i] - columnsOf(row[i].text) + 2, ' ')});
        }
        spans(cells);
    }
}

void Terminal::json(const Json& report)
{
    raw(toText(report) + '\n');
}

void Terminal::raw(std::string_view bytes)
{
    clearProgress();
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
        m_lost = true;
}

bool Terminal::flush()
{
    return std::fflush(stdout) == 0 && !m_lost;
}

} // namespace ldscope::cli
