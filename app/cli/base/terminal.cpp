#include "app/cli/base/terminal.h"

#include "app/cli/base/watch.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace ldscope::cli {
namespace {

std::size_t columnsOf(std::string_view text)
{
    const auto startsCharacter = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; };
    return static_cast<std::size_t>(std::ranges::count_if(printable(text), startsCharacter));
}

std::string_view variable(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace

Terminal::Terminal()
{
    if (::isatty(STDOUT_FILENO) == 0)
        return;
    m_colour = variable("NO_COLOR").empty() && variable("TERM") != "dumb";
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 40)
        m_width = std::min<std::size_t>(size.ws_col, 120);
}

void Terminal::line(std::string_view text, Style style)
{
    spans({{std::string(text), style}});
}

void Terminal::spans(const std::vector<Span>& spans)
{
    static constexpr std::array codes{"", "1", "2", "1;31", "33", "32", "34", "36", "35"};
    std::string text;
    for (const auto& span : spans) {
        if (m_colour && span.style != Style::Plain)
            text += fmt::format("\x1b[{}m{}\x1b[0m", codes.at(std::to_underlying(span.style)), printable(span.text));
        else
            text += printable(span.text);
    }
    raw(text + '\n');
}

void Terminal::paragraph(const Span& lead, std::string_view text, Style style)
{
    const auto indent = columnsOf(lead.text);
    Span start = lead;
    const auto emit = [&](std::string& row) {
        spans({std::exchange(start, {std::string(indent, ' ')}), {std::exchange(row, {}), style}});
    };
    for (const auto given : split(text, '\n')) {
        std::string row;
        for (const auto word : split(given, ' ')) {
            if (m_width != SIZE_MAX && !row.empty() && indent + columnsOf(row) + columnsOf(word) >= m_width)
                emit(row);
            row.append(row.empty() ? "" : " ").append(word);
        }
        emit(row);
    }
}

void Terminal::table(const std::vector<std::vector<Span>>& rows, std::string_view indent)
{
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], columnsOf(row[i].text));
    }
    for (const auto& row : rows) {
        std::vector<Span> cells{{std::string(indent)}};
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
