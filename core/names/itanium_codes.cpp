#include "core/names/itanium_codes.h"

#include "core/facts/table.h"

#include <algorithm>

namespace ldscope::names {
namespace {

StringMap<std::vector<ItaniumCode>> readCodesByRule()
{
    StringMap<std::vector<ItaniumCode>> codes;
    for (const FactRow& row : factTable("itanium_codes")) {
        const auto kind = std::ranges::find(partKindNames, row.at(2)) - partKindNames.begin();
        codes[std::string(row.at(0))].push_back({row.at(1), static_cast<PartKind>(kind), row.at(3), row.at(4)});
    }
    return codes;
}

CodeMatch match(const ItaniumCode& code, std::string_view text)
{
    CodeMatch found{&code};
    for (const char step : code.pattern) {
        const std::string_view rest = text.substr(found.length);
        if (!std::string_view("#%$*").contains(step)) {
            if (!rest.starts_with(step))
                return {};
            ++found.length;
            continue;
        }
        const std::size_t sign = step == '#' && rest.starts_with('n') ? 1 : 0;
        std::string_view taken = step == '*' ? rest : rest.substr(0, rest.find_first_not_of("0123456789", sign));
        if ((step == '#' || step == '$') && taken.size() == sign)
            return {};
        if (step == '$') {
            found.length += taken.size();
            taken = rest.substr(taken.size(), parseNumber(taken).value_or(0));
        }
        found.length += taken.size();
        if (found.captured.empty())
            found.captured = std::string(sign, '-').append(taken.substr(sign));
    }
    return found;
}

} // namespace

CodeMatch matchCode(std::string_view rule, std::string_view text)
{
    static const auto codesByRule = readCodesByRule();
    if (const auto codes = codesByRule.find(rule); codes != codesByRule.end())
        for (const ItaniumCode& code : codes->second)
            if (CodeMatch found = match(code, text); found.length > 0)
                return found;
    return {};
}

} // namespace ldscope::names
