#include "core/analysis/analysis.h"
#include "core/compare/comparison.h"
#include "core/environment/stored/snapshot_payload.h"
#include "core/snapshot/snapshot.h"

#include <cstdlib>

// No mutation gets past the checksum, so an input that is no whole snapshot is taken for its unpacked payload.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const std::string bytes(reinterpret_cast<const char*>(data), size);
    const auto whole = openSnapshot(MemoryFile(bytes), "input");
    const auto target = whole ? std::optional(*whole) : snapshot::decodePayload(bytes);
    if (!target)
        return 0;
    const auto analysis = analyze(*target, {});
    if (!analysis)
        return 0;
    if (const auto comparison = compare(*analysis, *analysis); !comparison || comparison->hasDifferences())
        std::abort();
    return 0;
}
