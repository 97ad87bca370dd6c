#include "core/python/value_flow.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>

namespace ldscope::python {
namespace {

constexpr std::size_t mostTokensVisited = 20'000;
constexpr std::size_t longestCall = 400;

// Turns the gaps of a format string into stars, and collects the names inside them.
std::string withGaps(std::string_view text, std::vector<std::string_view>& names)
{
    std::string word;
    while (!text.empty()) {
        std::size_t used = 1;
        if (text.front() == '{') {
            names.push_back(leadingName(text.substr(1)));
            used = std::min(text.find('}'), text.size() - 1) + 1;
            word += '*';
        } else if (text.starts_with("%s") || text.starts_with("%d")) {
            used = 2;
            word += '*';
        } else {
            word += text.front() == '\\' ? '/' : text.front();
        }
        text.remove_prefix(used);
    }
    return word;
}

// Snapshots keep these words, so nothing that reads like prose or a secret may pass.
bool couldBePath(std::string_view word, bool hadGaps)
{
    const auto allowed = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_-+./*?[]").contains(c);
    };
    if (word.empty() || word.size() > 120 || !std::ranges::all_of(word, allowed))
        return false;
    // "lib*.so" from a format string means one library whose name is filled in, not all of them.
    auto stem = word.substr(word.rfind('/') + 1);
    stem = stem.substr(0, stem.find('.'));
    return !hadGaps || stem.substr(stem.starts_with("lib") ? 3 : 0).find_first_not_of("*_-") != std::string_view::npos;
}

} // namespace

void ValueFlow::bind(std::string_view function, Tokens targets, Tokens value)
{
    for (const auto& target : targets.first(std::min(findOutside(targets, ":"), std::size_t{16})))
        if (target.kind == Token::Kind::Name && !target.is("self") && !target.is("os"))
            m_assignments.emplace(Key(mentions(targets.first(1), "self") ? "" : function, target.text),
                                  Value{function, value});
}

void ValueFlow::addStatement(std::string_view function, Tokens statement)
{
    const auto rest = [&](std::size_t at) { return statement.subspan(std::min(at + 1, statement.size())); };
    const auto assignment = std::min(findOutside(statement, "="), findOutside(statement, "+="));
    if (statement.front().is("for"))
        bind(function, statement.first(findOutside(statement, "in")).subspan(1), rest(findOutside(statement, "in")));
    else if (statement.front().is("return") || statement.front().is("yield"))
        m_assignments.emplace(Key("", function), Value{function, rest(0)});
    else if (assignment < statement.size())
        bind(function, statement.first(assignment), rest(assignment));
    else if (statement.size() > 3
             && (statement[2].is("append") || statement[2].is("extend") || statement[2].is("insert")))
        bind(function, statement.first(1), rest(2));

    for (std::size_t i = 0; i + 1 < statement.size(); ++i) {
        if (statement[i].kind != Token::Kind::Name)
            continue;
        const auto following = rest(i).first(std::min(rest(i).size(), longestCall));
        if (following.front().is("("))
            m_calls.emplace(statement[i].text, Value{function, bracketed(following)});
        else if (following.front().is(":=")) // as in delvewheel's patch
            bind(function, statement.subspan(i, 1), following.subspan(1));
    }
}

void ValueFlow::addFunction(std::string_view name, Tokens parameters)
{
    std::size_t position = 0;
    for (const auto parameter : splitOutside(parameters, ",")) {
        if (parameter.empty() || parameter.front().is("self"))
            continue;
        m_parameters.emplace(Key(name, parameter.front().text), position++);
        if (const auto equals = findOutside(parameter, "="); equals < parameter.size())
            bind(name, parameter.first(1), parameter.subspan(equals + 1));
    }
}

std::vector<ValueFlow::Value> ValueFlow::valuesOf(const Key& key) const
{
    std::vector<Value> values;
    for (auto [at, end] = m_assignments.equal_range(key); at != end; ++at)
        values.push_back(at->second);
    const auto parameter = m_parameters.find(key);
    if (parameter == m_parameters.end())
        return values.empty() && !key.first.empty() ? valuesOf({"", key.second}) : values;
    for (auto [at, end] = m_calls.equal_range(key.first); at != end; ++at) {
        const auto arguments = splitOutside(at->second.tokens, ",");
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const bool byKeyword = arguments[i].size() > 2 && arguments[i][1].is("=");
            if (byKeyword ? arguments[i][0].is(key.second) : i == parameter->second)
                values.push_back({at->second.function, arguments[i].subspan(byKeyword ? 2 : 0)});
        }
    }
    return values;
}

ValueFlow::Reach ValueFlow::reach(std::string_view function, Tokens expression) const
{
    Reach reach;
    std::set<Key> followed;
    std::vector<Value> pending{{function, expression}};
    for (std::size_t next = 0, visited = 0; next < pending.size(); ++next) {
        const auto value = pending[next];
        visited += value.tokens.size() + 1;
        if (visited > mostTokensVisited)
            break;
        std::vector<std::string_view> names;
        for (const auto& token : value.tokens) {
            if (token.isString()) {
                auto word = withGaps(token.text, names);
                if (couldBePath(word, token.text.find_first_of("{%") != std::string_view::npos))
                    addUnique(reach.words, std::move(word));
            } else if (token.kind == Token::Kind::Name) {
                if (token.is("__path__") && !names.empty())
                    addUnique(reach.packages, std::string(names.back()));
                names.push_back(token.text);
            }
        }
        reach.buildsPath = reach.buildsPath || value.tokens.size() != 1;
        for (const auto name : names) {
            reach.global = reach.global || name == "RTLD_GLOBAL";
            reach.lazy = reach.lazy || name == "RTLD_LAZY";
            if (followed.emplace(value.function, name).second)
                std::ranges::copy(valuesOf({value.function, name}), std::back_inserter(pending));
        }
    }
    return reach;
}

} // namespace ldscope::python
