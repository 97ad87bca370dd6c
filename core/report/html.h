#pragma once

#include "core/report/document.h"

namespace ldscope::doc {

// One self-contained page, with no script and nothing to fetch. The home folders are masked.
std::string toHtml(const Document& document);

std::string escapeHtml(std::string_view text);

} // namespace ldscope::doc
