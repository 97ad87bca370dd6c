#include "core/python/stdlib/stdlib.h"

#include <algorithm>
#include <charconv>

namespace ldscope::python {
namespace {

int signOf(std::int64_t difference)
{
    return static_cast<int>(std::clamp<std::int64_t>(difference, -1, 1));
}

// Only small numbers are computed, so that nothing overflows.
Value arithmetic(std::string_view operation, std::int64_t left, std::int64_t right)
{
    constexpr std::int64_t largest = INT32_MAX;
    if (left < -largest || left > largest || right < -largest || right > largest)
        return {};
    if (operation == "+" || operation == "-")
        return Value::integer(operation == "+" ? left + right : left - right);
    if (operation == "*")
        return Value::integer(left * right);
    if (operation == "|" || operation == "&")
        return Value::integer(operation == "|" ? left | right : left & right);
    if (left < 0 || right <= 0)
        return {};
    if (operation == "//" || operation == "%")
        return Value::integer(operation == "%" ? left % right : left / right);
    if (operation == "**" && left == 2 && right < 63)
        return Value::integer(std::int64_t{1} << right);
    return operation == "<<" && right < 31 ? Value::integer(left << right) : Value();
}

Answer isSame(Evaluator& evaluator, const Value& left, const Value& right)
{
    // A modelled function, or a class such as `object`, is nothing else.
    for (const auto& [one, other] : {std::pair{&left, &right}, {&right, &left}})
        if (one->is(Value::Kind::Builtin) && isModelled(one->text) && !other->isUnknown())
            return other->is(Value::Kind::Builtin) && !isModelled(other->text) ? Answer() : left == right;
    if (left.is(Value::Kind::Object) && right.is(Value::Kind::Object))
        return left == right;
    // An unknown value with a sketch is a string.
    if (right.is(Value::Kind::None) && left.isUnknown() && !left.text.empty())
        return false;
    return evaluator.heap().equals(left, right);
}

Answer comparison(Evaluator& evaluator, std::string_view operation, const Value& left, const Value& right)
{
    const auto negatedIf = [](bool negate, Answer answer) { return answer && negate ? !*answer : answer; };
    if (operation == "is" || operation == "is not")
        return negatedIf(operation != "is", isSame(evaluator, left, right));
    if (operation == "in" || operation == "not in")
        return negatedIf(operation != "in", containsItem(evaluator, right, left));
    const bool asksIfEqual = operation == "==" || operation == "!=";
    if (asksIfEqual && !left.is(Value::Kind::Version) && !right.is(Value::Kind::Version))
        return negatedIf(operation == "!=", evaluator.heap().equals(left, right));
    return compareValues(evaluator, left, right).transform([&](int order) {
        if (asksIfEqual)
            return (order == 0) == (operation == "==");
        return order == 0 ? operation.ends_with('=') : (order < 0) == operation.starts_with('<');
    });
}

Value applyToOne(Evaluator& evaluator, std::string_view operation, const Value& left, const Value& right)
{
    static const auto comparisons = split("==,!=,<,<=,>,>=,is,is not,in,not in", ',');
    if (std::ranges::contains(comparisons, operation))
        return Value::truth(comparison(evaluator, operation, left, right));
    if (left.isNumber() && right.isNumber())
        return arithmetic(operation, left.number, right.number);
    if (operation == "/" && (left.is(Value::Kind::Path) || right.is(Value::Kind::Path)))
        return joinPaths(evaluator, {{left, right}}, Value::Kind::Path);
    if (operation == "%" && left.isString())
        return formatWithPercent(evaluator, left, right);
    const auto* one = evaluator.heap().find(left);
    const auto* other = evaluator.heap().find(right);
    const auto* sequence = one != nullptr ? one : other;
    if (operation == "+" && sequence != nullptr && sequence->isSequence()) {
        auto all = evaluator.itemsOf(left);
        // What follows an unknown part has no known place.
        all.isVague = all.isVague || all.isOpen;
        extendItems(all, evaluator.itemsOf(right));
        all.kind = sequence->kind;
        return evaluator.make(std::move(all));
    }
    const auto isText = [](const Value& value) {
        return value.isString() || (value.isUnknown() && !value.text.empty());
    };
    return operation == "+" && (isText(left) || isText(right)) ? concatenate(Values{left, right}) : Value();
}

} // namespace

Value applyOperator(Evaluator& evaluator, std::string_view operation, const Value& left, const Value& right)
{
    return evaluator.forEach(left, [&](const Value& one) {
        return evaluator.forEach(right,
                                 [&](const Value& other) { return applyToOne(evaluator, operation, one, other); });
    });
}

std::optional<int> compareValues(Evaluator& evaluator, const Value& left, const Value& right, int depth)
{
    if (left.isNumber() && right.isNumber())
        return left.number == right.number ? 0 : left.number < right.number ? -1 : 1;
    const auto isVersion = [](const Value& value) { return value.isString() || value.is(Value::Kind::Version); };
    if (isVersion(left) && isVersion(right)) {
        const auto asVersions = signOf(evaluator.system().comparePackageVersions(left.text, right.text));
        // A package's __version__ may be a subclass of str that compares as a version.
        if (left.isString() && right.isString() && signOf(left.text.compare(right.text)) != asVersions)
            return std::nullopt;
        return asVersions;
    }
    const auto* one = evaluator.heap().find(left);
    const auto* other = evaluator.heap().find(right);
    if (one == nullptr || other == nullptr || !one->isSequence() || !other->isSequence() || !one->isExact()
        || !other->isExact() || depth > 1 || !evaluator.spend(one->items.size()))
        return std::nullopt;
    for (std::size_t i = 0; i < one->items.size() && i < other->items.size(); ++i)
        if (const auto order = compareValues(evaluator, one->items[i], other->items[i], depth + 1); order != 0)
            return order;
    return signOf(std::ssize(one->items) - std::ssize(other->items));
}

Value parseInteger(std::string_view text, bool isLiteral)
{
    const auto digits = replaceAll(trim(text), "_", "");
    const bool isHex = isLiteral && digits.starts_with("0x");
    const auto* const end = digits.data() + digits.size();
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(digits.data() + (isHex ? 2 : 0), end, number, isHex ? 16 : 10);
    return error == std::errc() && stop == end ? Value::integer(number) : Value();
}

} // namespace ldscope::python
