#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// The bottom layer: errors as values (result.h), stoppable work (job.h), text, paths and bytes. It touches no file
// and knows nothing of binaries or Python. All text is UTF-8 by convention, but may hold any bytes: names come from
// other people's files, so pass them through printable() before showing them.
namespace ldscope {

using Strings = std::vector<std::string>;

struct StringHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};
template <class T> using StringMap = std::unordered_map<std::string, T, StringHash, std::equal_to<>>;

using Variables = std::map<std::string, std::string, std::less<>>;
// A variable that is empty counts as not set.
std::string valueOr(const Variables& variables, std::string_view name, std::string_view otherwise = {});

std::vector<std::string_view> split(std::string_view text, char separator); // keeps empty fields
// At LF, CRLF or CR. Metadata such as a .pth file may start with UTF-8's byte order mark, which is no part of a line.
std::vector<std::string_view> lines(std::string_view text);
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
std::string sizeInWords(std::uint64_t bytes); // "84 B", "6.0 MB"

// Valid UTF-8: a byte that is part of no character becomes \xNN.
std::string escapeStrayBytes(std::string_view text);
// The same, and control and bidirectional characters are escaped too.
std::string printable(std::string_view text);
// One word for a POSIX shell, quoted only where it must be. A path under maskedHome starts with "$HOME".
std::string shellWord(std::string_view text);

// Orders runs of digits by value, so that "3.4.9" comes before "3.4.21". Negative, zero or positive.
int compareVersions(std::string_view left, std::string_view right);

} // namespace ldscope
