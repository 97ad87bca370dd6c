#pragma once

#include "core/base/text.h"

namespace ldscope::names {

// A qualified name such as c10::optional is one token; so is each other character.
std::vector<std::string_view> tokensOf(std::string_view text);

// From 0 for equal types, through 1 for types that differ only in namespaces, to `unrelatedTypes`.
int typeDistance(std::string_view left, std::string_view right);
inline constexpr int unrelatedTypes = 11;

struct ParameterPairs {
    static constexpr std::size_t absent = SIZE_MAX;
    std::vector<std::pair<std::size_t, std::size_t>> pairs; // indices into the two lists, in order
    int distance = 0;
};
ParameterPairs pairParameters(const Strings& left, const Strings& right);

} // namespace ldscope::names
