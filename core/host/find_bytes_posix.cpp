#include "core/host/find_bytes.h"

#include <cstring>

namespace ldscope::host {

std::size_t findBytes(std::string_view text, std::string_view word)
{
    if (text.empty() || word.empty()) // either may be null, which memmem does not take
        return text.find(word);
    const auto* found = static_cast<const char*>(::memmem(text.data(), text.size(), word.data(), word.size()));
    return found != nullptr ? static_cast<std::size_t>(found - text.data()) : std::string_view::npos;
}

} // namespace ldscope::host
