#include "core/environment/file_names.h"
#include "core/explain/message.h"
#include "core/names/demangle.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

// Patterns match across line breaks, so a break between words does no harm. What is mended here is a break
// inside a word, and the difficulty is to tell it from a line that simply ends there.
namespace ldscope {
namespace {

using Lines = std::span<const LogLine>;

constexpr std::uint32_t narrowest = 40;
constexpr std::size_t mostPieces = 200;
constexpr std::string_view symbolCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$?@";

bool hasUsualWidth(const LogLine& line)
{
    static constexpr auto usual = std::to_array<std::size_t>({60, 64, 70, 72, 76, 78, 79, 80, 100, 120, 132});
    return std::ranges::contains(usual, line.width) || std::ranges::contains(usual, line.text.size());
}

// Whether a line starts something new, and so cannot be the rest of the previous one.
bool startsAfresh(const LogLine& line, const LogLine& previous)
{
    absl::string_view text(line.text);
    return text.empty() || RE2::Consume(&text, logPattern("opening"))
        || line.text.compare(0, 12, previous.text, 0, 12) == 0;
}

// Whether the break falls inside a library's path.
bool cutsAPath(const LogLine& line, const LogLine& next)
{
    static const RE2 start(R"([\s('"]([A-Z:]*[/\\][^\s:]*)$)");
    static const RE2 library(R"(^(\S*?(?:\.so[.\d]*|\.dylib|\.pyd|\.dll))(?:[:,'")]|$))");
    std::string head;
    std::string whole;
    return RE2::PartialMatch(line.text, start, &head) && RE2::PartialMatch(head + next.text, library, &whole)
        && (whole.size() > head.size() ? !isLibraryName(leafOf(head)) : next.text.starts_with(':'));
}

std::string joined(Lines lines, std::string_view separator)
{
    std::string text;
    for (const auto& line : lines)
        text.append(line.text).append(separator);
    return text;
}

// How many lines from `first` on may be one that was cut at a fixed width.
std::size_t runAt(Lines all, std::size_t first)
{
    const auto width = all[first].width;
    // A terminal cuts every line at the same place, so none of the neighbours is wider.
    if (width < narrowest || (first > 0 && all[first - 1].width > width))
        return 1;
    std::size_t count = 1;
    while (first + count < all.size() && count < mostPieces && all[first + count - 1].width == width
           && all[first + count].width <= width && !startsAfresh(all[first + count], all[first + count - 1]))
        ++count;
    return count;
}

// Whether these equally wide lines hold a known message only, or better, when they are joined without a break.
bool isCutMessage(Lines run)
{
    const auto whole = messageLength(joined(run, ""));
    if (whole == 0)
        return false;
    const auto apart = messageLength(joined(run, "\n"));
    if (apart == 0 || cutsAPath(run[0], run[1]))
        return true;
    // Lines that were broken between words can be equally wide by chance. Then they have no word in halves.
    static const RE2 sentence(R"(^[A-Za-z][a-z']*[,:.]?(?: [A-Za-z]|$))");
    if (std::ranges::any_of(run.subspan(1), [](const LogLine& line) { return RE2::PartialMatch(line.text, sentence); }))
        return run.size() > 2 && whole + run.size() > apart + 1;
    return run.size() > 2 || hasUsualWidth(run[0]);
}

// The widths at which a message was cut. Its other lines are cut there too, though they hold no message by themselves.
std::set<std::uint32_t> terminalWidths(Lines all, const Job& job)
{
    constexpr std::size_t reach = 3;
    std::set<std::uint32_t> widths;
    for (std::size_t at = 0; at < all.size() && !job.stopped();) {
        const auto run = all.subspan(at, runAt(all, at));
        const auto start = at - std::min(at, reach);
        at += run.size();
        const auto near = all.subspan(start, std::min(all.size(), at + reach) - start);
        const auto wider = [&](const LogLine& line) { return line.width > run[0].width; };
        if ((run.size() > 2 || (run.size() == 2 && std::ranges::none_of(near, wider))) && isCutMessage(run))
            widths.insert(run[0].width);
    }
    return widths;
}

bool demangles(std::string_view name)
{
    return demangle(name) != name;
}

// How many lines from `first` on hold one mangled name. The longest run that demangles is taken.
std::size_t cutSymbol(Lines all, std::size_t first)
{
    auto text = trim(all[first].text);
    if (text.ends_with('\\'))
        text = trim(text.substr(0, text.size() - 1));
    std::string name(text.substr(text.find_last_not_of(symbolCharacters) + 1));
    if (!name.starts_with("_Z") && !name.starts_with("__Z") && !name.starts_with('?') && name != "_" && name != "__")
        return 1;
    bool whole = demangles(name);
    std::size_t best = 1;
    for (std::size_t count = 2; first + count <= all.size() && count < mostPieces; ++count) {
        const auto next = trim(all[first + count - 1].text);
        const auto piece = next.substr(0, next.find_first_not_of(symbolCharacters));
        const auto after = trim(next.substr(piece.size()));
        // Most short words are valid lists of parameters: "i" is int, and "done" is four types.
        const bool word = piece.find_first_not_of(symbolCharacters.substr(0, 26), 1) == std::string_view::npos;
        const bool fullLine =
            count > 2 ? all[first + count - 2].width == all[first + count - 3].width : hasUsualWidth(all[first]);
        const bool closed = after.starts_with(", version") || after.starts_with(": symbol") || after.starts_with('\'');
        if (piece.empty() || (whole && word && !(closed || (after.empty() && (fullLine || piece.size() == 1)))))
            break;
        name += piece;
        if (demangles(name)) {
            whole = true;
            best = count;
        }
        if (!after.empty() && after != "\\")
            break;
    }
    return best;
}

// Some programs break lines after a hyphen too.
std::size_t cutAtHyphen(Lines all, std::size_t first)
{
    static const RE2 path(R"([/\\][^\s/\\]*\w-$)");
    std::size_t count = 1;
    while (first + count < all.size() && count < mostPieces && all[first + count - 1].text.ends_with('-')
           && RE2::PartialMatch(all[first + count - 1].text, path)
           && all[first + count].text.find_first_of(symbolCharacters) == 0)
        ++count;
    return count;
}

template <class Measure, class Append>
std::vector<LogLine> joinRuns(std::vector<LogLine> lines, const Job& job, Measure measure, Append append)
{
    std::vector<LogLine> result;
    result.reserve(lines.size());
    for (std::size_t at = 0; at < lines.size() && !job.stopped();) {
        const auto count = measure(lines, at);
        result.push_back(std::move(lines[at]));
        for (std::size_t i = 1; i < count; ++i)
            append(result.back().text, lines[at + i].text);
        at += count;
    }
    return result;
}

} // namespace

std::vector<LogLine> unwrapLines(std::vector<LogLine> lines, const Job& job)
{
    const auto append = [](std::string& text, std::string_view piece) { text += piece; };
    const auto widths = terminalWidths(lines, job);
    const auto cutAtWidth = [&](Lines all, std::size_t first) {
        return widths.contains(all[first].width) ? runAt(all, first) : 1;
    };
    lines = joinRuns(std::move(lines), job, cutAtWidth, append);
    lines = joinRuns(std::move(lines), job, cutAtHyphen, append);
    return joinRuns(std::move(lines), job, cutSymbol, [](std::string& text, std::string_view piece) {
        text.erase(text.find_last_not_of(" \t\\") + 1);
        text += trim(piece);
    });
}

} // namespace ldscope
