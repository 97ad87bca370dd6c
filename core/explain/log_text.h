#pragma once

#include "core/base/decode_text.h"
#include "core/base/job.h"
#include "core/base/text.h"

// A log reaches us through terminals, CI systems, notebooks, web pages and mail, and each changes its text. These
// steps undo that, in the order decodeText, cleanLines, unwrapLines, so that the patterns for messages need to know
// only what the program itself printed.
namespace ldscope {

struct LogLine {
    enum class Mark : std::uint8_t { None, Probe, Related, Cause };
    std::string text;
    std::uint32_t number = 0; // in the input, from 1
    std::uint32_t width = 0;  // in characters, before any prefix was taken off
    Mark mark = Mark::None;
};

// The lines as their program wrote them: without colour codes, timestamps, quoting and typographic quotes.
std::vector<LogLine> cleanLines(std::string_view text, const Job& job = {});
// Joins messages and symbols that a terminal or a mail program cut at its right edge.
std::vector<LogLine> unwrapLines(std::vector<LogLine> lines, const Job& job = {});

} // namespace ldscope
