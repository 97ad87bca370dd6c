#include "core/base/unicode.h"
#include "core/explain/log_text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace ldscope {
namespace {

using namespace std::string_view_literals;

std::optional<WideEncoding> wideEncodingOf(std::string_view bytes)
{
    if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv))
        return WideEncoding{4, bytes.front() == 0};
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
        return WideEncoding{2, bytes.front() == '\xfe'};
    // With no mark, UTF-16 shows by its zeros: logs are mostly ASCII.
    const auto sample = bytes.substr(0, 4096);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t i = 0; i < sample.size(); ++i)
        zeros.at(i % 2) += sample[i] == 0 ? 1 : 0;
    const auto [few, many] = std::ranges::minmax(zeros);
    if (many * 4 > sample.size() && few * 16 < many)
        return WideEncoding{2, zeros[0] > zeros[1]};
    return std::nullopt;
}

std::size_t utf8Length(std::string_view text)
{
    const unsigned lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80)
        return 1;
    const std::size_t length = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
    const auto continues = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; };
    const bool valid = lead >= 0xc2 && lead <= 0xf4 && text.size() >= length;
    return valid && std::ranges::all_of(text.substr(1, length - 1), continues) ? length : 0;
}

// One log can mix encodings, so each stray byte is read as Windows-1252 by itself.
std::string fromNarrow(std::string_view bytes)
{
    std::string text;
    text.reserve(bytes.size());
    std::size_t copied = 0;
    for (std::size_t at = 0; at < bytes.size();) {
        if (const auto length = utf8Length(bytes.substr(at))) {
            at += length;
            continue;
        }
        text.append(bytes.substr(copied, at - copied));
        const unsigned byte = static_cast<unsigned char>(bytes[at]);
        if (byte >= 0x91 && byte <= 0x94)
            text += byte <= 0x92 ? '\'' : '"';
        else
            appendUtf8(text, byte >= 0xa0 ? byte : 0xfffd);
        copied = ++at;
    }
    return text.append(bytes.substr(copied));
}

// Takes a JSON string from the front of `rest`, which starts after its opening quote.
std::optional<std::string> takeJsonString(std::string_view& rest)
{
    std::string value;
    for (std::size_t i = 0; i < rest.size(); ++i) {
        if (rest[i] == '"') {
            rest.remove_prefix(i + 1);
            return value;
        }
        const bool isEscape = rest[i] == '\\' && i + 1 < rest.size();
        i += isEscape ? 1 : 0;
        if (!isEscape) {
            value += rest[i];
        } else if (const auto plain = "\"\\/bfnrt"sv.find(rest[i]); plain != std::string_view::npos) {
            value += "\"\\/\b\f\n\r\t"sv[plain];
        } else {
            std::uint32_t code = 0;
            const auto digits = rest.substr(i + 1, 4);
            const char* last = std::to_address(digits.end());
            if (rest[i] != 'u' || digits.size() != 4
                || std::from_chars(std::to_address(digits.begin()), last, code, 16).ptr != last)
                return std::nullopt;
            appendUtf8(value, code);
            i += 4;
        }
    }
    return std::nullopt;
}

} // namespace

Result<std::string> decodeText(std::string_view bytes)
{
    for (const auto magic : {"\x1f\x8b"sv, "PK\x03\x04"sv, "\x28\xb5\x2f\xfd"sv, "\xfd\x37zXZ"sv})
        if (bytes.starts_with(magic))
            return fail(Error::Kind::Invalid, "is compressed; unpack it first");
    if (bytes.starts_with("\x89PNG") || bytes.starts_with("\xff\xd8\xff"))
        return fail(Error::Kind::Invalid, "is a picture; copy the error as text");
    const auto wide = wideEncodingOf(bytes);
    auto text = wide ? fromWide(bytes, *wide) : fromNarrow(bytes);
    // Stray zeros do occur in logs, where UTF-16 was appended to UTF-8 or a writer crashed.
    const auto start = std::string_view(text).substr(0, 64);
    if (std::ranges::count_if(start, [](char c) { return c >= 0 && c < '\a'; }) > 4)
        return fail(Error::Kind::Invalid, "is not text; to look at a binary, use `ldscope check`");
    std::erase(text, '\0');
    return text;
}

std::optional<Strings> textInJson(std::string_view line)
{
    auto rest = trim(line);
    if (!rest.starts_with('"') && !rest.starts_with("{\"") && !rest.starts_with("[{\"") && !rest.starts_with("[\""))
        return std::nullopt;
    Strings found;
    while (!rest.empty()) {
        const auto quote = rest.find('"');
        if (rest.substr(0, quote).find_first_not_of("{}[],: \t0123456789.+-Eaeflnrstu") != std::string_view::npos)
            return std::nullopt;
        if (quote == std::string_view::npos)
            break;
        rest.remove_prefix(quote + 1);
        const auto value = takeJsonString(rest);
        if (!value)
            return std::nullopt;
        if (!rest.starts_with(':'))
            for (const auto inner : lines(*value))
                found.emplace_back(inner);
    }
    return found;
}

} // namespace ldscope
