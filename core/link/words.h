#pragma once

#include "core/base/result.h"
#include "core/base/text.h"

namespace ldscope::linking {

// The commands in pasted text, cut into words as a shell would. Variables that are set, and ~, are expanded.
// Nothing is run, so $(…) is an error. With `windows`, a backslash is an ordinary character and ^ continues a line.
Result<std::vector<Strings>> splitCommands(std::string_view text, bool windows);
// The words of a response file, in which only quotes and backslashes are special.
Strings splitResponseFile(std::string_view text, bool windows);

} // namespace ldscope::linking
