#pragma once

#include "core/analysis/analysis.h"

// GitHub's Markdown, for a bug report. The home folder is masked, and text from inspected files cannot become
// markup, a link or a mention.
namespace ldscope {

class Document;

std::string toMarkdown(const Document& document);
std::string toMarkdown(const Finding& finding, std::string_view home); // Environment::home
std::string checkMarkdown(const Analysis& analysis);

} // namespace ldscope
