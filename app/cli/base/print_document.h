#pragma once

#include "app/cli/base/command.h"
#include "core/report/document.h"

namespace ldscope::cli {

// How much a document should hold, and then the document itself, as --all, --markdown and --html ask.
doc::Extent extentFor(const Arguments& arguments);
void printDocument(Terminal& terminal, const doc::Document& document, const Arguments& arguments);

} // namespace ldscope::cli
