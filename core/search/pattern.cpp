#include "core/search/pattern.h"

#include "core/names/fold.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace ldscope {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// Several times as fast as string_view::find on text with so few different letters.
std::size_t findWord(std::string_view text, std::string_view word)
{
    const void* found = ::memmem(text.data(), text.size(), word.data(), word.size());
    return found ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data()) : npos;
}

Closeness closenessAt(std::string_view text, std::size_t begin, std::size_t end)
{
    const std::string_view before = text.substr(0, begin);
    if (before.contains('(') || before.contains('\n'))
        return Closeness::Elsewhere;
    const char next = text[end];
    if ((begin > 0 && names::isIdentifierCharacter(before.back())) || names::isIdentifierCharacter(next))
        return Closeness::InName;
    if (begin == 0 && (next == '\n' || next == '('))
        return Closeness::Exact;
    return next == '\n' || next == '(' ? Closeness::OwnName : Closeness::WholeWord;
}

std::string expressionForGlob(std::string_view glob)
{
    std::string expression;
    for (std::size_t at = 0; at < glob.size(); ++at) {
        const std::size_t close = glob[at] == '[' ? glob.find(']', at + 2) : npos;
        if (glob[at] == '*' || glob[at] == '?') {
            expression += glob[at] == '*' ? ".*" : ".";
        } else if (close != npos) {
            std::string members = replaceAll(glob.substr(at + 1, close - at - 1), "\\", "\\\\");
            if (members.front() == '!')
                members.front() = '^';
            expression += '[' + members + ']';
            at = close;
        } else {
            expression += RE2::QuoteMeta(glob.substr(at, 1));
        }
    }
    // A return type before the name and parameters after it need no stars.
    return "^(?:[^(<]* )?" + expression + "(?:\\(.*)?$";
}

} // namespace

Pattern Pattern::ofWords(const Strings& words)
{
    Pattern pattern;
    for (const std::string& word : words)
        if (!word.empty())
            addUnique(pattern.m_words, lowercase(word));
    // The longest is likely the rarest, and the one that the user is after.
    std::ranges::stable_sort(pattern.m_words, std::greater(), &std::string::size);
    return pattern;
}

Result<Pattern> Pattern::ofGlob(std::string_view glob)
{
    return ofRegex(expressionForGlob(glob)).transform_error([](const Error&) {
        return Error{Error::Kind::Invalid, "not a glob: it is too long, or a range in [ ] is malformed"};
    });
}

Result<Pattern> Pattern::ofRegex(const std::string& expression)
{
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    options.set_case_sensitive(false);
    options.set_never_nl(true);
    options.set_never_capture(true);
    if (const RE2 plain(expression, options); !plain.ok())
        return fail(Error::Kind::Invalid, "not a regular expression: " + plain.error());

    // RE2 tells which plain words a match must hold. Looking for those first spares it most names.
    const std::string byLine = "(?m)" + expression;
    re2::FilteredRE2 filter(2);
    int id = 0;
    Strings atoms;
    if (filter.Add(byLine, options, &id) != RE2::NoError)
        return fail(Error::Kind::Invalid, "not a regular expression: it is too large");
    filter.Compile(&atoms);
    const auto passes = [&](const std::vector<int>& present) {
        std::vector<int> passed;
        filter.AllPotentials(present, &passed);
        return !passed.empty();
    };
    constexpr std::size_t mostAtoms = 32;
    const bool usable = atoms.size() <= mostAtoms && !passes({});
    Strings required;
    for (std::size_t i = 0; usable && i < atoms.size(); ++i) {
        std::vector<int> others(atoms.size());
        std::iota(others.begin(), others.end(), 0);
        others.erase(others.begin() + i);
        if (!passes(others))
            required.push_back(atoms[i]);
    }
    Pattern pattern = ofWords(required);
    if (usable && required.empty())
        pattern.m_choices = std::move(atoms);
    pattern.m_expression = std::make_shared<const RE2>(byLine, options);
    return pattern;
}

bool Pattern::mayMatchIn(const NameTexts::Block& block) const
{
    const auto mayHold = [&](const std::string& word) { return block.mayHold(word); };
    return std::ranges::all_of(m_words, mayHold) && (m_choices.empty() || std::ranges::any_of(m_choices, mayHold));
}

Closeness Pattern::match(std::string_view text) const
{
    Closeness worst = Closeness::Exact;
    for (const std::string& word : m_words) {
        const std::size_t at = findWord(text, word);
        if (at == npos)
            return Closeness::None;
        worst = std::max(worst, closenessAt(text, at, at + word.size()));
    }
    text.remove_suffix(1);
    return !m_expression || RE2::PartialMatch(text, *m_expression) ? worst : Closeness::None;
}

} // namespace ldscope
