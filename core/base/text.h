#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ldscope {

using Strings = std::vector<std::string>;

struct StringHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};
template <class T> using StringMap = std::unordered_map<std::string, T, StringHash, std::equal_to<>>;

std::vector<std::string_view> split(std::string_view text, char separator); // keeps empty fields
std::vector<std::string_view> lines(std::string_view text);                 // LF, CRLF or CR; drops a BOM
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text); // ASCII only
bool equalIgnoringCase(std::string_view left, std::string_view right);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& items, std::string_view separator);
void addUnique(Strings& items, std::string item);
std::optional<std::uint64_t> parseNumber(std::string_view digits);
bool matchesGlob(std::string_view pattern, std::string_view text); // *, ? and [a-z]

// "a", "a and b", "a, b and 3 more".
std::string listInWords(const Strings& items, std::size_t most = 3);
// "1 file", "2 files". Pass `plural` where adding an s is wrong.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

// Valid UTF-8 with no control or bidirectional characters: those and stray bytes become \xNN.
std::string printable(std::string_view text);
// One word for a POSIX shell, quoted only where it must be.
std::string shellWord(std::string_view text);

// Orders runs of digits by value, so that "3.4.9" comes before "3.4.21". Negative, zero or positive.
int compareVersions(std::string_view left, std::string_view right);

} // namespace ldscope
