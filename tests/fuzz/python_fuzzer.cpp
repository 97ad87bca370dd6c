#include "core/environment/python_facts.h"
#include "core/source/overlay_source.h"

#include <cstdlib>

using namespace ldscope;

namespace {

Result<PythonFacts> factsOf(std::string bytes)
{
    return readPythonFacts(*overlay(nullptr, {mountBytes("/a.py", std::move(bytes))})->open("/a.py").value());
}

} // namespace

// The input is Python source, or the facts that a snapshot holds in its place. Facts survive being stored.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto facts = factsOf({reinterpret_cast<const char*>(data), size});
    if (facts && !facts->steps.empty() && factsOf(encodePythonFacts(*facts)) != *facts)
        std::abort();
    return 0;
}
