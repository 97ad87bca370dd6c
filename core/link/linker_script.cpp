#include "core/link/options.h"

#include <re2/re2.h>

#include <map>

namespace ldscope::linking {
namespace {

// Brackets, words and quoted names. A comment or a quote that is never closed runs to the end of the text.
std::vector<std::string_view> tokensOf(std::string_view text)
{
    static const RE2 token(R"re((?s)(/\*.*?(?:\*/|$))|"([^"]*)"?|([(){}]|[^ \t\r\n,;(){}]+))re", RE2::Latin1);
    std::vector<std::string_view> tokens;
    for (std::string_view comment, quoted, bare; RE2::FindAndConsume(&text, token, &comment, &quoted, &bare);)
        if (comment.empty())
            tokens.push_back(bare.empty() ? quoted : bare);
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
