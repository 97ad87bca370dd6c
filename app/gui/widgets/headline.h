#pragma once

#include "core/analysis/analysis.h"

#include <QString>

// A target in a few words, for the status bar and the heads of pages.
namespace ldscope::gui {

QString headlineOf(const Analysis& analysis);               // "1 error, 2 warnings" or "No problems found"
QString verdictCounts(const Analysis& analysis);            // "Of 466 binaries, 464 load and 2 fail."
bool hasVerdict(const BinaryResult& file, Verdict verdict); // whether verdictCounts() counts it so
const BinaryResult* loneArchive(const Analysis& analysis);  // null unless the target is one static library

} // namespace ldscope::gui
