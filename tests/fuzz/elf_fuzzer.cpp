#include "core/binary/elf/read_elf.h"
#include "core/binary/facts_codec.h"

#include <cstdlib>

// The narrow reader alone: LIEF runs in a process of its own, where a fuzzer sees nothing.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    Binary binary{.fileSize = size};
    catchDefects(binary, [&] {
        const FileParts parts(file);
        const elf::ProgramHeaders headers(parts, binary);
        if (headers.dynamicSegment() && elf::readDynamicTables(headers, binary))
            binary.markers = findMarkers(parts, headers.constantData());
    });
    // Decoding checks that every index is in range.
    if (!decodeFacts(encodeFacts(binary)))
        std::abort();
    return 0;
}
