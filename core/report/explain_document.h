#pragma once

#include "core/explain/explain.h"
#include "core/report/document.h"

namespace ldscope::doc {

struct ExplainLayout {
    Extent extent;
    bool quotesLines = false; // shows each cause under its lines of the text, in place of the loader's message
    bool annotates = false;   // starts with the whole text, marked
    bool hasTarget = false;
};
Document explainDocument(const Explanation& explanation, const ExplainLayout& layout);

// How sure one cause is, and what the text tells besides: the preface of its finding in the explorer.
Block guessNotice(const Explanation& explanation, const Guess& guess);

} // namespace ldscope::doc
