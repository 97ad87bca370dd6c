#pragma once

#include "core/report/document.h"

namespace ldscope::doc {

// GitHub's Markdown, for a bug report. The home folders are masked, and text from inspected files cannot become
// markup, a link or a mention.
std::string toMarkdown(const Document& document);

} // namespace ldscope::doc
