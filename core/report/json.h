#pragma once

#include "core/analysis/analysis.h"

#include <nlohmann/json_fwd.hpp>

namespace ldscope {

using Json = nlohmann::ordered_json;

Json newReport(); // {"schema": 1}
Json toJson(const Finding& finding);
Json toJson(const std::vector<Finding>& findings);
Json stringOrNull(std::string_view text); // null when empty
Json pathOrNull(const Analysis& analysis, BinaryId id);
Json checkReport(const Analysis& analysis);
// Indented ASCII, so that it is safe on a terminal. Bytes that are not UTF-8 become U+FFFD.
std::string toText(const Json& json);

} // namespace ldscope
