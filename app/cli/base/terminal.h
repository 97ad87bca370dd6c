#pragma once

#include "core/report/json.h"

namespace ldscope::cli {

enum class Style : std::uint8_t { Plain, Bold, Dim, Red, Yellow, Green, Blue, Cyan, Magenta };

struct Span {
    std::string text;
    Style style = Style::Plain;
};
using Spans = std::vector<Span>;

// Standard output. Every span is made printable, so text from inspected files cannot drive the terminal.
class Terminal {
public:
    Terminal();

    std::size_t width() const { return m_width; }

    void line(std::string_view text = {}, Style style = Style::Plain);
    void spans(const Spans& spans); // one line
    // `lead`, then `text` wrapped to the terminal's width and indented to match. Not wrapped in a pipe.
    void paragraph(Spans lead, const Spans& text);
    void table(const std::vector<Spans>& rows, std::string_view indent = {});
    void json(const Json& report);
    void raw(std::string_view bytes); // for formats that do their own escaping
    bool flush();                     // false if any output was lost

private:
    bool m_colour = false;
    bool m_lost = false;
    std::size_t m_width = SIZE_MAX;
};

} // namespace ldscope::cli
