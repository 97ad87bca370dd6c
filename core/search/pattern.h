#pragma once

#include "core/base/result.h"
#include "core/search/name_texts.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace ldscope {

// How well a name matches, best first.
enum class Closeness : std::uint8_t {
    Exact,
    OwnName,   // conv2d in at::conv2d(…)
    WholeWord, // in at::_ops::conv2d::call(…)
    InName,    // in at::slow_conv2d(…)
    Elsewhere, // in the parameters, or only in the mangled text
    None,
};

// What to look for in NameTexts. Case never matters.
class Pattern {
public:
    static Pattern ofWords(const Strings& words); // all of them, in any order
    static Result<Pattern> ofGlob(std::string_view glob);
    static Result<Pattern> ofRegex(const std::string& expression);

    bool mayMatchIn(const NameBlock& block) const;
    Closeness match(std::string_view text) const;

private:
    bool matchesAGlob(std::string_view text) const;

    Strings m_words;   // every match holds all of these
    Strings m_choices; // and one of these, if there are any
    Strings m_globs;   // if there are any, a whole line matches one
    std::shared_ptr<const re2::RE2> m_expression;
};

} // namespace ldscope
