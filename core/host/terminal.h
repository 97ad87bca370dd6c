#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace ldscope::host {

enum class Stream : std::uint8_t { Input, Output, Errors };

bool isTerminal(Stream stream);
// The columns of the terminal that stdout goes to.
std::optional<std::size_t> terminalWidth();
// Whether a window could be opened.
bool hasDisplay();

} // namespace ldscope::host
