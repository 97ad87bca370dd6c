#pragma once

#include "core/base/job.h"
#include "core/base/result.h"
#include "core/base/text.h"

namespace ldscope {

struct LogLine {
    enum class Mark : std::uint8_t { None, Probe, Related, Cause };
    std::string text;
    std::uint32_t number = 0; // in the input, from 1
    std::uint32_t width = 0;  // in characters, before any prefix was taken off
    Mark mark = Mark::None;
};

// UTF-8 from UTF-8, UTF-16, UTF-32 or Windows-1252. Fails for what is no text.
Result<std::string> decodeText(std::string_view bytes);
// The lines that a line of JSON holds in its strings, as in a saved notebook. Nothing if it is no JSON.
std::optional<Strings> textInJson(std::string_view line);
// The lines as their program wrote them: without colour codes, timestamps, quoting and typographic quotes.
std::vector<LogLine> cleanLines(std::string_view text, const Job& job = {});
// Joins messages and symbols that a terminal or a mail program cut at its right edge.
std::vector<LogLine> unwrapLines(std::vector<LogLine> lines, const Job& job = {});

} // namespace ldscope
