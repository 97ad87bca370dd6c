#pragma once

#include <string_view>

namespace ldscope::host {

// Like text.find(word), but several times as fast where the word's first byte is common in the text.
std::size_t findBytes(std::string_view text, std::string_view word);

} // namespace ldscope::host
