#pragma once

#include "core/link/options.h"

namespace ldscope::linking {

// The inputs that a GNU linker script names, as the options that would do the same: INPUT, GROUP, AS_NEEDED,
// SEARCH_DIR, EXTERN, ENTRY and assignments. Nothing when the text is no such script.
std::optional<std::vector<Argument>> parseLinkerScript(std::string_view text);

} // namespace ldscope::linking
