#pragma once

#include "core/analysis/analysis.h"

// One self-contained page, with no script and nothing to fetch. The home folder is masked.
namespace ldscope {

class Document;

std::string toHtml(const Document& document);
std::string toHtml(const Finding& finding, std::string_view home); // Environment::home
std::string checkHtml(const Analysis& analysis);

std::string escapeHtml(std::string_view text);

} // namespace ldscope
