#include "core/explain/log_text.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace ldscope {
namespace {

// Also as they look once a web page, a repr() or `cat -v` has made the escape character visible.
void removeColourCodes(std::string& text)
{
    static const RE2 code(R"(\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][0-~]|)"
                          R"((?:\\x1[bB]|\\033|\\e|\\u001[bB]|\^\[|\x{241b}|\x{fffd}|\x{2190}|ESC)\[[0-9;]*[mK]|)"
                          R"(\[[0-9]{1,2}(?:;[0-9]{1,3})*m)");
    if (text.contains('[') || text.contains('\x1b'))
        RE2::GlobalReplace(&text, code, "");
}

void restorePlainCharacters(std::string& text)
{
    using Swap = std::pair<std::string_view, std::string_view>;
    static constexpr auto typographic = std::to_array<Swap>({{"\u2018", "'"},
                                                             {"\u2019", "'"},
                                                             {"\u201c", "\""},
                                                             {"\u201d", "\""},
                                                             {"\u00a0", " "},
                                                             {"\u202f", " "},
                                                             {"\u200b", ""},
                                                             {"\u00ad", ""},
                                                             {"\ufeff", ""},
                                                             {"\u2011", "-"}});
    static constexpr auto entities = std::to_array<Swap>({{"&lt;", "<"},
                                                          {"&gt;", ">"},
                                                          {"&quot;", "\""},
                                                          {"&#39;", "'"},
                                                          {"&#x27;", "'"},
                                                          {"&nbsp;", " "},
                                                          {"&amp;", "&"}});
    const auto apply = [&](const auto& swaps) {
        for (const auto& [from, to] : swaps)
            if (text.contains(from))
                text = replaceAll(text, from, to);
    };
    if (text.contains('\xe2') || text.contains('\xc2') || text.contains('\xef'))
        apply(typographic);
    if (text.contains('&'))
        apply(entities);
    // Markdown escapes underscores, but in a Windows path the backslash is real.
    if (text.contains("\\_") && !text.contains(":\\") && !text.contains("-packages\\"))
        text = replaceAll(text, "\\_", "_");
}

std::string_view withoutPrefixes(std::string_view text)
{
    static const RE2 prefix(
        R"((?:[^\t]*\t[^\t]*\t)?\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?\]?)"
        R"((?: \d\d[OE]\+?)?:?(?:[ \t]|$))"                           // timestamps of CI systems
        R"(|\[?\d\d:\d\d:\d\d(?:[.,]\d+)?\]?(?: |$))"                 // of Jenkins
        R"(|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ [^\s:]+: ?)"     // syslog
        R"(|#\d+ \d+\.\d+(?: |$)|[\w.-]+[-_]\d+ +\| ?)"               // docker build and compose
        R"(|##\[\w+\]|\[rank\d+\]: ?|E {3}| *\x{2502} ?| {0,3}> ?)"); // annotations, torchrun, pytest, boxes, quoting
    absl::string_view rest(text.data(), text.size());
    // ">>> " is Python's prompt, and how lld continues a message.
    for (int depth = 0; depth < 16 && !std::string_view(rest).starts_with(">>> ") && RE2::Consume(&rest, prefix);)
        ++depth;
    text.remove_prefix(text.size() - rest.size());
    if (constexpr std::string_view border = "\u2502"; text.ends_with(border))
        return text.substr(0, text.find_last_not_of(' ', text.size() - border.size() - 1) + 1);
    return text;
}

void addPiece(std::vector<LogLine>& cleaned, std::string text, std::uint32_t number)
{
    removeColourCodes(text);
    restorePlainCharacters(text);
    // A progress bar redraws itself after a carriage return, and an error may hide among its states.
    for (const auto part : split(text, '\r')) {
        if (part.empty() && !text.empty())
            continue;
        const auto width =
            std::ranges::count_if(part, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; });
        // Patterns match characters, so a stray byte in a path would end a message there.
        cleaned.push_back({.text = escapeStrayBytes(withoutPrefixes(part)),
                           .number = number,
                           .width = static_cast<std::uint32_t>(width)});
    }
}

// An endless line is broken between words, which patterns match across.
void addLine(std::vector<LogLine>& cleaned, std::string_view text, std::uint32_t number, const Job& job)
{
    constexpr std::size_t longest = std::size_t{32} << 10U;
    while (text.size() > longest && !job.stopped()) {
        const auto space = text.rfind(' ', longest);
        const auto length = space == std::string_view::npos || space == 0 ? longest : space;
        addPiece(cleaned, std::string(text.substr(0, length)), number);
        text.remove_prefix(length);
    }
    addPiece(cleaned, std::string(text.substr(0, longest)), number);
}

} // namespace

std::vector<LogLine> cleanLines(std::string_view text, const Job& job)
{
    std::vector<LogLine> cleaned;
    std::uint32_t number = 0;
    for (const auto line : lines(text)) {
        if (job.stopped())
            break;
        ++number;
        if (const auto inner = textInJson(line)) {
            for (const auto& part : *inner)
                addLine(cleaned, part, number, job);
        } else {
            addLine(cleaned, line, number, job);
        }
    }
    return cleaned;
}

} // namespace ldscope
