#pragma once

#include <string>
#include <string_view>

namespace ldscope::linking {

// The text that x86-64 code writes to memory from its own instructions, each string followed by a zero byte.
// An optimising compiler builds a short std::string this way, and the literal is then in no data section.
std::string storedStrings(std::string_view code);

} // namespace ldscope::linking
