#include "core/explain/log_text.h"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace ldscope {

// One line of an indented notebook is only a fragment of JSON, and so is a piece that someone pasted. So the strings
// are cut out one by one, and what stands between them need only look like JSON.
std::optional<Strings> textInJson(std::string_view line)
{
    static const RE2 between(R"((?:[{}\[\],: \t0-9.+\-Ee]|true|false|null)*)");
    static const RE2 quoted(R"("(?:[^"\\]|\\.)*")");
    auto rest = trim(line);
    if (!rest.starts_with('"') && !rest.starts_with("{\"") && !rest.starts_with("[{\"") && !rest.starts_with("[\""))
        return std::nullopt;
    Strings found;
    while (RE2::Consume(&rest, between) && !rest.empty()) {
        const auto start = rest;
        if (!RE2::Consume(&rest, quoted))
            return std::nullopt;
        const auto value = nlohmann::json::parse(start.substr(0, start.size() - rest.size()), nullptr, false);
        if (!value.is_string())
            return std::nullopt;
        if (const bool isKey = rest.starts_with(':'); !isKey)
            for (const auto inner : lines(value.get_ref<const std::string&>()))
                found.emplace_back(inner);
    }
    return found;
}

} // namespace ldscope
