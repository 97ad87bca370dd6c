#include "core/names/parameters.h"

#include "core/names/fold.h"

#include <algorithm>
#include <iterator>

namespace ldscope::names {
namespace {

constexpr int missingParameter = 6;         // two of these cost more than any one replacement
constexpr std::size_t mostParameters = 128; // longer lists are paired by position

// Sorted, and without namespaces. The name of a type says more than const or &, so it counts three times.
std::vector<std::string_view> ingredients(std::string_view type)
{
    std::vector<std::string_view> found;
    for (std::string_view token : tokensOf(type)) {
        token.remove_prefix(token.rfind(':') + 1);
        if (token == "const" || token == "&" || token == "*")
            found.push_back(token);
        else if (!token.empty() && isIdentifierCharacter(token.front()))
            found.insert(found.end(), 3, token);
    }
    std::ranges::sort(found);
    return found;
}

int ingredientDistance(const std::vector<std::string_view>& left, const std::vector<std::string_view>& right)
{
    std::vector<std::string_view> unshared;
    std::ranges::set_symmetric_difference(left, right, std::back_inserter(unshared));
    const std::size_t all = std::max(left.size() + right.size(), 1UZ);
    return 1 + static_cast<int>(((unrelatedTypes - 1) * unshared.size() + all - 1) / all);
}

ParameterPairs pairByPosition(const Strings& left, const Strings& right)
{
    ParameterPairs result;
    for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
        result.pairs.emplace_back(i < left.size() ? i : ParameterPairs::absent,
                                  i < right.size() ? i : ParameterPairs::absent);
        result.distance += i < left.size() && i < right.size() ? typeDistance(left[i], right[i]) : missingParameter;
    }
    return result;
}

} // namespace

std::vector<std::string_view> tokensOf(std::string_view text)
{
    std::vector<std::string_view> tokens;
    while (!text.empty()) {
        std::size_t length = 0;
        while (length < text.size() && (isIdentifierCharacter(text[length]) || text[length] == ':'))
            ++length;
        tokens.push_back(text.substr(0, std::max(length, 1UZ)));
        text.remove_prefix(tokens.back().size());
    }
    return tokens;
}

int typeDistance(std::string_view left, std::string_view right)
{
    return left == right ? 0 : ingredientDistance(ingredients(left), ingredients(right));
}

ParameterPairs pairParameters(const Strings& left, const Strings& right)
{
    if (std::max(left.size(), right.size()) > mostParameters)
        return pairByPosition(left, right);
    std::vector<std::vector<std::string_view>> lefts;
    std::vector<std::vector<std::string_view>> rights;
    std::ranges::transform(left, std::back_inserter(lefts), ingredients);
    std::ranges::transform(right, std::back_inserter(rights), ingredients);
    const auto replacement = [&](std::size_t i, std::size_t j) {
        return left[i] == right[j] ? 0 : ingredientDistance(lefts[i], rights[j]);
    };

    // cost[i][j] is the edit distance between what follows in the two lists.
    std::vector cost(left.size() + 1, std::vector(right.size() + 1, 0));
    for (std::size_t i = left.size() + 1; i-- > 0;)
        for (std::size_t j = right.size() + 1; j-- > 0;)
            cost[i][j] = i == left.size() || j == right.size()
                ? missingParameter * static_cast<int>(left.size() - i + right.size() - j)
                : std::min(cost[i + 1][j + 1] + replacement(i, j),
                           std::min(cost[i + 1][j], cost[i][j + 1]) + missingParameter);

    ParameterPairs result{.distance = cost[0][0]};
    for (std::size_t i = 0, j = 0; i < left.size() || j < right.size();) {
        if (i < left.size() && j < right.size() && cost[i][j] == cost[i + 1][j + 1] + replacement(i, j))
            result.pairs.emplace_back(i++, j++);
        else if (i < left.size() && cost[i][j] == cost[i + 1][j] + missingParameter)
            result.pairs.emplace_back(i++, ParameterPairs::absent);
        else
            result.pairs.emplace_back(ParameterPairs::absent, j++);
    }
    return result;
}

} // namespace ldscope::names
