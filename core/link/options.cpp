#include "core/link/options.h"

#include "core/facts/table.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <utility>

namespace ldscope::linking {
namespace {

struct Option {
    Dialect dialect;
    std::string_view name;
    std::size_t values;
    Meaning meaning;
};

// `names` are in the order of the enumerators.
template <class Enum> Enum enumerator(std::initializer_list<std::string_view> names, std::string_view name)
{
    const auto* const found = std::ranges::find(names, name);
    if (found == names.end())
        throw std::logic_error("link_options.tsv has the unknown word " + std::string(name));
    return static_cast<Enum>(found - names.begin());
}

Option optionIn(const FactRow& row)
{
#define LDSCOPE_NAME_OF(name) #name,
    return {enumerator<Dialect>({"driver", "gnu", "apple", "msvc"}, row.at(0)), row.at(1),
            parseNumber(row.at(2)).value(), enumerator<Meaning>({LDSCOPE_MEANINGS(LDSCOPE_NAME_OF)}, row.at(3))};
#undef LDSCOPE_NAME_OF
}

const std::vector<Option>& allOptions()
{
    static const auto options =
        factTable("link_options") | std::views::transform(optionIn) | std::ranges::to<std::vector>();
    return options;
}

// GNU's and Apple's options hardly overlap, so a linker's words are read without knowing which of the two it is.
bool belongs(const Option& option, Dialect dialect)
{
    return option.dialect == dialect || (dialect == Dialect::Gnu && option.dialect == Dialect::Apple);
}

const Option* findOption(Dialect dialect, std::string_view name)
{
    const auto found = std::ranges::find_if(
        allOptions(), [&](const Option& option) { return belongs(option, dialect) && option.name == name; });
    return found == allOptions().end() ? nullptr : &*found;
}

// Linkers have hundreds of options that are not in the table, so only a near miss of a long name counts as a typo.
const Option* meantOption(Dialect dialect, std::string_view name)
{
    const Option* best = nullptr;
    std::size_t bestDistance = 3;
    for (const auto& option : allOptions()) {
        if (!belongs(option, dialect) || option.name.size() < 8 || name.size() > option.name.size() + 2)
            continue;
        const auto distance = llvm::StringRef(name).edit_distance(option.name);
        if (distance < bestDistance && distance <= (option.name.size() > 10 ? 2U : 1U)) {
            best = &option;
            bestDistance = distance;
        }
    }
    return best;
}

std::string takeWord(std::span<const std::string>& words)
{
    auto word = words.front();
    words = words.subspan(1);
    return word;
}

// "-name", "--name", "--name=value", "--name value" or "-Xvalue".
Argument takeDashed(std::span<const std::string>& words, Dialect dialect)
{
    auto word = takeWord(words);
    Argument argument{.dialect = dialect};
    // What word processors and web pages make of two dashes.
    if (word.starts_with("–") || word.starts_with("—"))
        argument.mistyped =
            std::exchange(word, "--" + word.substr(std::min(word.find_first_not_of('-', 3), word.size())));
    if (word.size() < 2 || word.front() != '-')
        return {Meaning::File, {word}, word, dialect};

    const std::size_t dashes = word[1] == '-' ? 2 : 1;
    const auto equals = std::min(word.find('='), word.size());
    const auto name = word.substr(dashes, equals - dashes);
    const Option* option = findOption(dialect, name);
    // In -lNAME and -LFOLDER the rest is the user's own word, even where it looks like an option.
    const bool mayBeTypo = dialect != Dialect::Driver && (dashes == 2 || (word[1] != 'l' && word[1] != 'L'));
    if (!option && mayBeTypo) {
        option = meantOption(dialect, name);
        if (option)
            argument.mistyped = std::exchange(word, word.substr(0, dashes).append(option->name) + word.substr(equals));
    }
    argument.words = {word};
    if (option && word.contains('=')) {
        argument.value = word.substr(word.find('=') + 1);
    } else if (option) {
        for (std::size_t i = 0; i < option->values && !words.empty(); ++i)
            argument.value = argument.words.emplace_back(takeWord(words));
    } else if (dashes == 1 && std::string_view("lLuTozx").contains(word[1]) && !word.starts_with("-undef")) {
        option = findOption(dialect, word.substr(1, 1));
        argument.value = word.substr(2);
    }
    if (!option)
        return argument;
    argument.meaning = option->meaning;
    argument.dialect = option->dialect;
    // Apple's -undefined sets a policy, where GNU's names a symbol.
    if (name == "undefined" && (argument.value == "dynamic_lookup" || argument.value == "suppress"))
        argument.meaning = Meaning::AllowUndefined;
    return argument;
}

// "/NAME:value" or "-name:value". Paths start with a slash too, on the systems where ldscope runs.
std::optional<Argument> readMsvcOption(const std::string& word, bool msvc)
{
    const auto colon = std::min(word.find(':'), word.size());
    if (word.size() < 2 || (word[0] != '/' && word[0] != '-') || (!msvc && word[0] == '-' && colon == word.size()))
        return std::nullopt;
    const auto name = lowercase(word.substr(1, colon - 1));
    Argument argument{Meaning::Other, {word}, word.substr(std::min(colon + 1, word.size())), Dialect::Msvc};
    const Option* option = findOption(Dialect::Msvc, name);
    if (!option && msvc) {
        option = meantOption(Dialect::Msvc, name);
        if (option)
            argument.mistyped =
                std::exchange(argument.words[0], word[0] + std::string(option->name) + word.substr(colon));
    }
    if (option)
        argument.meaning =
            option->meaning == Meaning::ForceLoad && argument.value.empty() ? Meaning::AllLoad : option->meaning;
    const bool isPath = word[0] == '/' && colon == word.size() && name.contains('.') && !name.starts_with("fe");
    return option || (msvc && !isPath) ? std::optional(argument) : std::nullopt;
}

} // namespace

Argument takeDriverArgument(std::span<const std::string>& words)
{
    // A compiler refuses the linker's own options unless -Wl, hands them on.
    auto rest = words;
    if (auto meant = takeDashed(rest, Dialect::Gnu); words.front().starts_with("--") && meant.meaning >= Meaning::Whole
        && meant.meaning <= Meaning::PopState && meant.meaning != Meaning::Static) {
        meant.mistyped = words.front();
        words = rest;
        return meant;
    }
    return takeDashed(words, Dialect::Driver);
}

Argument takeLinkerArgument(std::span<const std::string>& words, bool msvc)
{
    if (auto option = readMsvcOption(words.front(), msvc)) {
        takeWord(words);
        return *std::move(option);
    }
    return takeDashed(words, msvc ? Dialect::Msvc : Dialect::Gnu);
}

} // namespace ldscope::linking
