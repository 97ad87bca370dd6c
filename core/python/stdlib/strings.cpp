#include "core/python/stdlib/stdlib.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

// The methods of str, formatting, and regular expressions.
namespace ldscope::python {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool areStrings(const Arguments& arguments, std::size_t count)
{
    return arguments.size() >= count
        && std::all_of(arguments.positional.begin(), arguments.positional.begin() + static_cast<std::ptrdiff_t>(count),
                       std::mem_fn(&Value::isString));
}

Value appended(Evaluator& evaluator, const Value& text, const Value& item)
{
    return applyOperator(evaluator, "+", text,
                         evaluator.forEach(item, [&](const Value& one) { return evaluator.heap().textOf(one); }));
}

template <bool atStart> Value hasAffix(Evaluator& e, const Arguments& a)
{
    const auto affixes = a[1].isString() ? Object{.items = {a[1]}} : e.itemsOf(a[1]);
    if (!a[0].isString() || a.size() != 2 || !affixes.isExact()
        || !std::ranges::all_of(affixes.items, &Value::isString))
        return {};
    return Value::truth(std::ranges::any_of(affixes.items, [&](const Value& affix) {
        return atStart ? a[0].text.starts_with(affix.text) : a[0].text.ends_with(affix.text);
    }));
}

template <bool left, bool right> Value strip(Evaluator& /*e*/, const Arguments& a)
{
    if (!areStrings(a, std::max<std::size_t>(a.size(), 1)))
        return a[0].isUnknown() ? a[0] : Value();
    const std::string_view characters = a.size() > 1 ? a[1].text : blanks;
    std::string_view text = a[0].text;
    if (left)
        text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    return Value::string(right ? text.substr(0, text.find_last_not_of(characters) + 1) : text);
}

Strings splitAt(std::string_view text, std::string_view separator, std::int64_t most, bool fromRight)
{
    Strings parts;
    for (; most != 0 && text.contains(separator); most = most < 0 ? most : most - 1) {
        const auto at = fromRight ? text.rfind(separator) : text.find(separator);
        parts.emplace_back(fromRight ? text.substr(at + separator.size()) : text.substr(0, at));
        text = fromRight ? text.substr(0, at) : text.substr(at + separator.size());
    }
    parts.emplace_back(text);
    if (fromRight)
        std::ranges::reverse(parts);
    return parts;
}

template <bool fromRight> Value splitString(Evaluator& e, const Arguments& a)
{
    const auto separator = a.get(1, "sep");
    const auto most = a.get(2, "maxsplit", Value::integer(-1));
    if (!a[0].isString() || !most.isNumber())
        return {};
    if (separator.isString() && !separator.text.empty())
        return e.list(stringValues(splitAt(a[0].text, separator.text, most.number, fromRight)));
    if (!separator.is(Value::Kind::None) || most.number >= 0)
        return {};
    auto text = a[0].text;
    std::ranges::replace_if(text, [](char c) { return blanks.contains(c); }, ' ');
    auto words = splitAt(text, " ", -1, false);
    std::erase(words, "");
    return e.list(stringValues(words));
}

template <bool fromRight> Value partition(Evaluator& e, const Arguments& a)
{
    if (!areStrings(a, 2) || a[1].text.empty())
        return {};
    const auto parts = splitAt(a[0].text, a[1].text, 1, fromRight);
    const auto whole = fromRight ? Strings{"", "", parts[0]} : Strings{parts[0], "", ""};
    return e.list(stringValues(parts.size() == 1 ? whole : Strings{parts[0], a[1].text, parts[1]}),
                  Object::Kind::Tuple);
}

Value joinStrings(Evaluator& e, const Arguments& a)
{
    const auto all = e.itemsOf(a[1]);
    auto text = Value::string("");
    for (std::size_t i = 0; i < all.items.size(); ++i)
        text = applyOperator(e, "+", i == 0 ? text : applyOperator(e, "+", text, a[0]), all.items[i]);
    return all.isExact() ? text : applyOperator(e, "+", text, {});
}

Value formatWithBraces(Evaluator& e, const Arguments& a)
{
    static const RE2 piece(R"((?s)([^{}]*)(?:(\{\{|\}\})|\{(\w*)([^{}]*)\}))", RE2::Latin1);
    if (!a[0].isString())
        return {};
    std::string_view rest = a[0].text;
    auto text = Value::string("");
    std::size_t next = 1;
    for (std::string plain, brace, name, style;
         e.spend() && RE2::Consume(&rest, piece, &plain, &brace, &name, &style);) {
        text = appended(e, text, Value::string(plain + brace.substr(0, 1)));
        if (!brace.empty())
            continue;
        const auto index = name.empty() ? next++ : parseNumber(name).value_or(SIZE_MAX - 1) + 1;
        text = appended(e, text, style.empty() ? a.get(index, name, {}) : Value());
    }
    return appended(e, text, e.spend() ? Value::string(rest) : Value());
}

// RE2 refuses what it cannot match in linear time, such as a look-ahead, and the result is then unknown.
template <RE2::Anchor anchor> Value matchPattern(Evaluator& e, const Arguments& a)
{
    constexpr std::size_t stepsToCompile = 200;
    const auto* compiled = e.heap().find(a[0], Object::Kind::Record);
    const auto source = compiled != nullptr && compiled->name == "Pattern" ? e.attribute(a[0], "pattern") : a[0];
    if (!source.isString() || !a[1].isString() || a.size() > 2 || !a.keywords.empty() || !e.spend(stepsToCompile))
        return {};
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(1 << 18);
    const RE2 pattern(source.text, options);
    if (!pattern.ok())
        return {};
    std::vector<std::string_view> groups(static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) + 1);
    if (!pattern.Match(a[1].text, 0, a[1].text.size(), anchor, groups.data(), static_cast<int>(groups.size())))
        return Value::none();
    Values values;
    values.reserve(groups.size());
    for (const auto group : groups)
        values.push_back(group.data() == nullptr ? Value::none() : Value::string(group));
    const auto all = e.list(values, Object::Kind::Tuple);
    values.erase(values.begin());
    return e.record("Match", {{"_all", all}, {"_groups", e.list(std::move(values), Object::Kind::Tuple)}});
}

} // namespace

Value formatWithPercent(Evaluator& evaluator, const Value& format, const Value& arguments)
{
    const auto* tuple = evaluator.heap().find(arguments, Object::Kind::Tuple);
    const Arguments items{tuple != nullptr ? tuple->items : Values{arguments}};
    std::string_view rest = format.text;
    auto text = Value::string("");
    std::size_t next = 0;
    for (auto at = rest.find('%'); at != std::string_view::npos && at + 1 < rest.size(); at = rest.find('%')) {
        const char code = rest[at + 1];
        text = appended(evaluator, text, Value::string(rest.substr(0, code == '%' ? at + 1 : at)));
        if (code != '%')
            text = appended(evaluator, text, std::string_view("sdiu").contains(code) ? items[next++] : Value());
        rest.remove_prefix(at + 2);
    }
    return appended(evaluator, text, Value::string(rest));
}

Models stringModels()
{
    return {
        {"str.startswith", hasAffix<true>},
        {"str.endswith", hasAffix<false>},
        {"str.strip", strip<true, true>},
        {"str.lstrip", strip<true, false>},
        {"str.rstrip", strip<false, true>},
        {"str.split", splitString<false>},
        {"str.rsplit", splitString<true>},
        {"str.partition", partition<false>},
        {"str.rpartition", partition<true>},
        {"str.join", joinStrings},
        {"str.format", formatWithBraces},
        {"str.encode str.decode textwrap.dedent", [](Evaluator&, const Arguments& a) { return a[0]; }},
        {"str.lower str.casefold",
         [](Evaluator&, const Arguments& a) {
             return a[0].isString() ? Value::string(lowercase(a[0].text)) : Value();
         }},
        {"str.upper",
         [](Evaluator&, const Arguments& a) {
             auto upper = a[0];
             for (char& c : upper.text)
                 c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
             return upper.isString() ? upper : Value();
         }},
        {"str.replace",
         [](Evaluator& e, const Arguments& a) {
             if (!areStrings(a, 3) || a.size() > 3 || a[1].text.empty())
                 return Value();
             return joinStrings(e, {{a[2], e.list(stringValues(splitAt(a[0].text, a[1].text, -1, false)))}});
         }},
        // Only the table that deletes characters is modelled.
        {"str.translate",
         [](Evaluator& e, const Arguments& a) {
             const auto* table = e.heap().find(a[1], Object::Kind::Dict);
             auto text = table != nullptr && table->isExact() && a[0].isString() ? a[0] : Value();
             for (std::size_t i = 0; text.isString() && i + 1 < table->items.size(); i += 2) {
                 if (!table->items[i].isNumber() || e.heap().truthOf(table->items[i + 1]) != false)
                     return Value();
                 std::erase(text.text, static_cast<char>(table->items[i].number));
             }
             return text;
         }},
        {"str.find",
         [](Evaluator&, const Arguments& a) {
             return areStrings(a, 2) && a.size() == 2
                 ? Value::integer(static_cast<std::int64_t>(a[0].text.find(a[1].text)))
                 : Value();
         }},
        {"str.isdigit str.isnumeric str.isdecimal",
         [](Evaluator&, const Arguments& a) {
             return a[0].isString() ? Value::truth(parseNumber(a[0].text).has_value()) : Value();
         }},
        {"re.compile",
         [](Evaluator& e, const Arguments& a) {
             return a.size() == 1 && a.keywords.empty() ? e.record("Pattern", {{"pattern", a[0]}}) : Value();
         }},
        {"re.match Pattern.match", matchPattern<RE2::ANCHOR_START>},
        {"re.search Pattern.search", matchPattern<RE2::UNANCHORED>},
        {"re.fullmatch Pattern.fullmatch", matchPattern<RE2::ANCHOR_BOTH>},
        {"Match.groups", [](Evaluator& e, const Arguments& a) { return e.attribute(a[0], "_groups"); }},
        {"Match.group",
         [](Evaluator& e, const Arguments& a) {
             return a.size() > 2 ? Value() : getItem(e, e.attribute(a[0], "_all"), a.get(1, "", Value::integer(0)));
         }},
        {"packaging.version.parse packaging.version.Version packaging.version.LooseVersion pkg_resources.parse_version "
         "distutils.version.LooseVersion",
         [](Evaluator&, const Arguments& a) {
             return a[0].isString() ? Value::string(a[0].text, Value::Kind::Version) : Value();
         }},
    };
}

} // namespace ldscope::python
