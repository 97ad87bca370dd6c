#pragma once

#include "core/analysis/analysis.h"

// What became of a request for a library or a symbol, in words. The step-through, the what-if and the explorer's
// tables all say it with these.
namespace ldscope {

struct OutcomeText {
    enum class Tone : std::uint8_t { Plain, Passed, Good, Unsure, Bad }; // Passed: nothing came of it, and no harm
    Tone tone = Tone::Plain;
    std::string text;        // a few words
    std::string explanation; // sentences for a learner
    BinaryId file = BinaryId::None;
};

// The row of load_outcomes.tsv for `name`, with its blanks filled in.
using Blanks = std::initializer_list<std::pair<const char*, std::string_view>>;
OutcomeText outcomeNamed(std::string_view name, Blanks blanks = {}, BinaryId file = BinaryId::None);

std::string_view nameOf(Edge::State state);
std::string_view nameOf(Binding::State state);
std::string_view shortName(const Analysis& analysis, BinaryId file); // its file name
// The path as the loader spells it, or the file itself if that is already loaded.
std::string placeOf(const Analysis& analysis, const Candidate& candidate);
// "RUNPATH of _C.so", "already loaded by libtorch.so".
std::string ruleText(const Analysis& analysis, const Candidate& candidate);

OutcomeText outcomeOf(const Candidate& candidate);
OutcomeText outcomeOf(const Analysis& analysis, const Edge& edge);
OutcomeText outcomeOf(const Analysis& analysis, const Failure& failure);
// For import `index` of `user`, with the library that the import names where no file of it is to hand.
OutcomeText outcomeOf(const Analysis& analysis, const LoadedObject& user, std::size_t index);

// A loader's message, with the target's own paths made relative.
std::string withoutRoot(const Analysis& analysis, std::string_view message);

} // namespace ldscope
