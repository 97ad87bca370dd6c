#pragma once

#include "core/analysis/analysis.h"

#include <nlohmann/json_fwd.hpp>

#include <ranges>
#include <utility>

namespace ldscope {

struct Comparison;

using Json = nlohmann::ordered_json;

Json newReport(); // {"schema": 1}
Json toJson(const Finding& finding);
Json toJson(const std::vector<Finding>& findings);
Json stringOrNull(std::string_view text); // null when empty
Json pathOrNull(const Analysis& analysis, BinaryId id);
Json checkReport(const Analysis& analysis);
Json diffReport(const Comparison& comparison, const Job& job = {});
// Indented ASCII, so that it is safe on a terminal. Bytes that are not UTF-8 become U+FFFD.
std::string toText(const Json& json);

// A JSON array of what `make` returns for each item.
template <class Items, class Make> auto arrayOf(Items&& items, Make make)
{
    return std::forward<Items>(items) | std::views::transform(make) | std::ranges::to<std::vector>();
}

} // namespace ldscope
