#include "core/python/python_facts.h"

#include <cstdlib>

using namespace ldscope;

// The input is Python source, and also the facts that a snapshot holds in its place.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string text(reinterpret_cast<const char*>(data), size);
    if (const auto stored = readPythonFacts(MemoryFile(text, true)))
        encodePythonFacts(*stored);
    const auto facts = scanPython(text);
    if (readPythonFacts(MemoryFile(encodePythonFacts(facts), true)) != facts)
        std::abort();
    return 0;
}
