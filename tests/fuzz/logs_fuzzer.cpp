#include "core/explain/explain.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto explanation = ldscope::explainLog({reinterpret_cast<const char*>(data), size});
    if (!explanation)
        return 0;
    // The front ends show a guess by its first line.
    for (const auto& guess : explanation->guesses)
        if (guess.lines.empty() || guess.lines.front() >= explanation->lines.size() || guess.finding.summary.empty())
            std::abort();
    return 0;
}
