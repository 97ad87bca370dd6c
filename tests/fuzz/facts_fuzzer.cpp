#include "core/binary/facts_codec.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const auto binary = decodeFacts({reinterpret_cast<const char*>(data), size});
    if (!binary)
        return 0;
    const auto bytes = encodeFacts(*binary);
    if (encodeFacts(decodeFacts(bytes).value()) != bytes)
        std::abort();
    return 0;
}
