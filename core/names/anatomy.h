#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ldscope {

enum class PartKind : std::uint8_t {
    Structure, // the prefix, and what opens and closes a list
    Name,
    Type,
    Qualifier,
    Template,
    BackReference,
    AbiTag,
    Special, // vtables, thunks, constructors, operators
    Value,
    Unknown,
};
inline constexpr std::array<std::string_view, 10> partKindNames{
    "structure", "name", "type", "qualifier", "template", "back-reference", "abi-tag", "special", "value", "unknown"};

struct TextRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    bool empty() const { return begin >= end; }
    std::size_t size() const { return empty() ? 0 : end - begin; }
    // Grows to cover `other` too.
    void include(TextRange other)
    {
        if (!other.empty())
            *this = empty() ? other : TextRange{std::min(begin, other.begin), std::max(end, other.end)};
    }
    bool operator==(const TextRange&) const = default;
};

struct NamePart {
    std::string text;
    std::string meaning;
    PartKind kind = PartKind::Unknown;
    TextRange signature; // bytes of Anatomy::demangled; empty where the signature does not show this part
};

struct Anatomy {
    std::string demangled;
    std::vector<NamePart> parts; // their texts, joined, give the name

    bool complete() const; // no part is Unknown
    // For each byte of `demangled`, the narrowest part that shows there; parts.size() where none does.
    std::vector<std::size_t> partsBySignatureByte() const;
};

// Takes any name apart. A plain C name is one part.
Anatomy dissect(std::string_view name);
std::string_view nameOf(PartKind kind); // "back-reference"

} // namespace ldscope
