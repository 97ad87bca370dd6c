#include "core/link/linker_script.h"

#include <algorithm>
#include <map>

namespace ldscope::linking {
namespace {

std::vector<std::string_view> tokensOf(std::string_view text)
{
    std::vector<std::string_view> tokens;
    while (!text.empty()) {
        auto length = std::max<std::size_t>(text.find_first_of(" \t\r\n,;(){}"), 1);
        if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size()) + 2;
        } else if (text.front() == '"') {
            length = std::min(text.find('"', 1), text.size()) + 1;
            tokens.push_back(text.substr(1, length - 2));
        } else if (!std::string_view(" \t\r\n,;").contains(text.front())) {
            tokens.push_back(text.substr(0, length));
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return tokens;
}

} // namespace

std::optional<std::vector<Argument>> parseLinkerScript(std::string_view text)
{
    using enum Meaning;
    static const std::map<std::string_view, Meaning> operands{{"INPUT", File},
                                                              {"GROUP", File},
                                                              {"AS_NEEDED", File},
                                                              {"STARTUP", File},
                                                              {"SEARCH_DIR", SearchPath},
                                                              {"EXTERN", Undefined},
                                                              {"ENTRY", Entry},
                                                              {"OUTPUT_FORMAT", Other},
                                                              {"SECTIONS", Other},
                                                              {"VERSION", Other}};
    if (text.contains('\0'))
        return std::nullopt;
    std::vector<Argument> arguments;
    const auto add = [&](Meaning meaning, std::string_view value = {}) {
        arguments.push_back({meaning, {std::string(value)}, std::string(value), Dialect::Gnu});
    };
    bool isScript = false;
    std::vector<std::string_view> open; // the word before each parenthesis that is still open
    std::string_view previous;
    for (const auto token : tokensOf(text)) {
        const auto inside = open.empty() ? operands.end() : operands.find(open.back());
        if (token == "(" || token == "{") {
            isScript = isScript || operands.contains(previous);
            open.push_back(previous);
            if (previous == "GROUP") {
                add(GroupStart);
            } else if (previous == "AS_NEEDED") {
                add(PushState);
                add(AsNeeded);
            }
        } else if (token == ")" || token == "}") {
            if (open.empty())
                return std::nullopt;
            if (open.back() == "GROUP" || open.back() == "AS_NEEDED")
                add(open.back() == "GROUP" ? GroupEnd : PopState);
            open.pop_back();
        } else if (token == "=") {
            isScript = true;
            add(Define, previous);
        } else if (inside != operands.end() && inside->second != Other && token != "AS_NEEDED") {
            add(token.starts_with("-l") ? Library : inside->second, token.substr(token.starts_with("-l") ? 2 : 0));
        }
        previous = token;
    }
    return isScript && open.empty() ? std::optional(std::move(arguments)) : std::nullopt;
}

} // namespace ldscope::linking
