#include "core/names/demangle.h"
#include "core/names/fold.h"
#include "core/names/signature.h"

#include <algorithm>
#include <map>

namespace ldscope::names {
namespace {

bool startsWithDigit(std::string_view text)
{
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

void skip(std::string_view& text, std::size_t count)
{
    text.remove_prefix(std::min(count, text.size()));
}

std::string_view takeSourceName(std::string_view& text)
{
    std::size_t length = 0;
    for (; startsWithDigit(text) && length < text.size(); text.remove_prefix(1))
        length = length * 10 + (text.front() - '0');
    const std::string_view word = text.substr(0, length);
    skip(text, length);
    return word;
}

std::string_view abbreviatedClass(char letter)
{
    static const std::map<char, std::string_view> classes{
        {'a', "allocator"}, {'i', "basic_istream"}, {'o', "basic_ostream"}, {'d', "basic_iostream"}};
    return classes.contains(letter) ? classes.at(letter) : "basic_string";
}

// Reads plain names until the first template, constructor or operator.
Anchor itaniumAnchor(std::string_view text)
{
    skip(text, text.find('Z') + 1);
    if (text.starts_with("Th") || text.starts_with("Tv"))
        skip(text, text.find('N'));
    else if (text.starts_with('T') || text.starts_with('G'))
        skip(text, 2);
    skip(text, text.find_first_not_of('Z'));
    const bool nested = text.starts_with('N');
    if (nested)
        skip(text, text.find_first_not_of("NrVKRO"));
    if (text.starts_with("St"))
        skip(text, 2);
    else if (text.size() > 1 && text.front() == 'S')
        return {abbreviatedClass(text[1]), {}};
    Anchor anchor;
    while (startsWithDigit(text)) {
        if (const std::string_view word = takeSourceName(text); !isAbiNamespace(word))
            anchor = {word, anchor.word};
        if (!nested)
            break;
        while (text.starts_with('B')) {
            skip(text, 1);
            takeSourceName(text);
        }
    }
    return anchor;
}

Anchor msvcAnchor(std::string_view text)
{
    skip(text, 1);
    if (text.starts_with('?') && !text.starts_with("?$"))
        skip(text, text.starts_with("?_R") || text.starts_with("?__") ? 4 : text.starts_with("?_") ? 3 : 2);
    const bool isTemplate = text.starts_with("?$");
    if (isTemplate)
        skip(text, 2);
    const std::string_view word = text.substr(0, text.find('@'));
    skip(text, word.size() + 1);
    // An operator's code runs on into its template arguments.
    if (word.starts_with('?'))
        return {};
    return {word, isTemplate ? std::string_view() : text.substr(0, text.find('@'))};
}

} // namespace

Anchor anchorOf(std::string_view name)
{
    Anchor anchor = !isMangled(name) ? Anchor{name, {}} : name.front() == '?' ? msvcAnchor(name) : itaniumAnchor(name);
    while (anchor.word.starts_with('_'))
        anchor.word.remove_prefix(1);
    return anchor;
}

} // namespace ldscope::names
