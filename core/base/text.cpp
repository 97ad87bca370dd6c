#include "core/base/text.h"

#include "core/base/home_mask.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace ldscope {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// How many characters of `pattern` match `c`: one, a whole [class], or 0 for no match.
std::size_t matchOne(std::string_view pattern, char c)
{
    const auto close = pattern.front() == '[' ? pattern.find(']', 2) : std::string_view::npos;
    if (close == std::string_view::npos)
        return pattern.front() == '?' || pattern.front() == c ? 1 : 0;
    const bool negated = pattern[1] == '!';
    bool found = false;
    for (std::size_t i = negated ? 2 : 1; i < close; ++i) {
        if (i + 2 < close && pattern[i + 1] == '-') {
            found = found || (pattern[i] <= c && c <= pattern[i + 2]);
            i += 2;
        } else {
            found = found || pattern[i] == c;
        }
    }
    return found != negated ? close + 1 : 0;
}

std::string escapedByte(char byte)
{
    return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

// The length of the character that starts `text` if it could drive a terminal, or make one name look like another.
// Otherwise 0. The text is valid UTF-8, which sorts as its code points do.
std::size_t controlLength(std::string_view text)
{
    if (const auto byte = static_cast<unsigned char>(text.front()); byte < 0x80)
        return byte < 0x20 || byte == 0x7f ? 1 : 0;
    using Range = std::pair<std::string_view, std::string_view>;
    static constexpr auto ranges = std::to_array<Range>({
        {"\xc2\x80", "\xc2\x9f"},         // U+0080 to U+009F: the C1 controls
        {"\xe2\x80\xa8", "\xe2\x80\xae"}, // U+2028 to U+202E: line separators, and bidirectional overrides
        {"\xe2\x81\xa6", "\xe2\x81\xa9"}, // U+2066 to U+2069: bidirectional isolates
    });
    for (const auto& [first, last] : ranges)
        if (const auto character = text.substr(0, first.size()); first <= character && character <= last)
            return character.size();
    return 0;
}

std::string_view takeNumber(std::string_view& text)
{
    while (text.size() > 1 && text[0] == '0' && isDigit(text[1]))
        text.remove_prefix(1);
    const auto number = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(number.size());
    return number;
}

} // namespace

std::string valueOr(const Variables& variables, std::string_view name, std::string_view otherwise)
{
    const auto found = variables.find(name);
    return std::string(found == variables.end() || found->second.empty() ? otherwise : found->second);
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> fields;
    while (true) {
        const auto end = text.find(separator);
        fields.push_back(text.substr(0, end));
        if (end == std::string_view::npos)
            return fields;
        text.remove_prefix(end + 1);
    }
}

std::vector<std::string_view> lines(std::string_view text)
{
    if (text.starts_with("\xef\xbb\xbf"))
        text.remove_prefix(3);
    const char separator = text.contains('\n') ? '\n' : '\r';
    auto result = split(text, separator);
    if (result.back().empty())
        result.pop_back();
    for (auto& line : result)
        if (line.ends_with('\r'))
            line.remove_suffix(1);
    return result;
}

std::string_view trim(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view text)
{
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

bool equalIgnoringCase(std::string_view left, std::string_view right)
{
    return std::ranges::equal(left, right, {}, lower, lower);
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to)
{
    std::string result;
    while (!from.empty()) {
        const auto at = text.find(from);
        if (at == std::string_view::npos)
            break;
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string join(const Strings& items, std::string_view separator)
{
    std::string result;
    for (std::size_t i = 0; i < items.size(); ++i)
        result.append(i > 0 ? separator : "").append(items[i]);
    return result;
}

void addUnique(Strings& items, std::string item)
{
    if (!std::ranges::contains(items, item))
        items.push_back(std::move(item));
}

std::optional<std::uint64_t> parseNumber(std::string_view digits)
{
    std::uint64_t value = 0;
    const char* first = std::to_address(digits.begin());
    const char* last = std::to_address(digits.end());
    const auto [end, error] = std::from_chars(first, last, value);
    if (error != std::errc{} || end != last)
        return std::nullopt;
    return value;
}

bool matchesGlob(std::string_view pattern, std::string_view text)
{
    // Only the last star is ever revisited, which keeps hostile patterns quadratic at worst.
    std::size_t at = 0;
    std::size_t afterStar = std::string_view::npos;
    std::size_t retry = 0;
    for (std::size_t i = 0; i < text.size();) {
        if (at < pattern.size() && pattern[at] == '*') {
            afterStar = ++at;
            retry = i;
        } else if (const auto used = at < pattern.size() ? matchOne(pattern.substr(at), text[i]) : 0) {
            at += used;
            ++i;
        } else if (afterStar != std::string_view::npos) {
            at = afterStar;
            i = ++retry;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

std::string listInWords(const Strings& items, std::size_t most)
{
    const std::size_t shown = items.size() <= most + 1 ? items.size() : most;
    std::string result;
    for (std::size_t i = 0; i < shown; ++i) {
        if (i > 0)
            result += i + 1 == items.size() ? " and " : ", ";
        result += items[i];
    }
    if (shown < items.size())
        result += fmt::format(" and {} more", items.size() - shown);
    return result;
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural)
{
    if (count == 1)
        return fmt::format("1 {}", noun);
    return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string sizeInWords(std::uint64_t bytes)
{
    if (bytes < 1000)
        return fmt::format("{} B", bytes);
    const auto value = static_cast<double>(bytes);
    return bytes < 999'950 ? fmt::format("{:.1f} kB", value / 1e3) : fmt::format("{:.1f} MB", value / 1e6);
}

std::string escapeStrayBytes(std::string_view text)
{
    std::string result;
    while (true) {
        const auto valid = simdutf::validate_utf8_with_errors(text.data(), text.size());
        if (valid.error == simdutf::SUCCESS)
            return result.append(text);
        result.append(text.substr(0, valid.count)).append(escapedByte(text[valid.count]));
        text.remove_prefix(valid.count + 1);
    }
}

std::string printable(std::string_view text)
{
    const auto valid = escapeStrayBytes(text);
    std::string result;
    for (std::string_view rest = valid; !rest.empty();) {
        const auto control = rest.substr(0, controlLength(rest));
        for (const char byte : control)
            result += escapedByte(byte);
        if (control.empty())
            result += rest.front();
        rest.remove_prefix(std::max<std::size_t>(control.size(), 1));
    }
    return result;
}

std::string shellWord(std::string_view text)
{
    // The command must work for the person whose home was masked. A path may also start inside NAME=a:b.
    for (auto at = text.find(maskedHome); at != std::string_view::npos; at = text.find(maskedHome, at + 1)) {
        const auto before = text.substr(0, at);
        const auto after = text.substr(at + maskedHome.size());
        if ((before.empty() || before.back() == ':' || before.back() == '=') && after.starts_with('/'))
            return (before.empty() ? "" : shellWord(before)) + "\"$HOME\"" + shellWord(after);
    }
    const auto plain = [](char c) {
        return isDigit(c) || (lower(c) >= 'a' && lower(c) <= 'z') || std::string_view("_-+=/.,:@%").contains(c);
    };
    if (!text.empty() && std::ranges::all_of(text, plain))
        return std::string(text);
    return "'" + replaceAll(text, "'", "'\\''") + "'";
}

int compareVersions(std::string_view left, std::string_view right)
{
    while (!left.empty() && !right.empty()) {
        if (isDigit(left.front()) && isDigit(right.front())) {
            const auto ours = takeNumber(left);
            const auto theirs = takeNumber(right);
            if (ours.size() != theirs.size())
                return ours.size() < theirs.size() ? -1 : 1;
            if (const int order = ours.compare(theirs))
                return order;
        } else if (left.front() != right.front()) {
            return left.front() < right.front() ? -1 : 1;
        } else {
            left.remove_prefix(1);
            right.remove_prefix(1);
        }
    }
    return static_cast<int>(!left.empty()) - static_cast<int>(!right.empty());
}

} // namespace ldscope
