#include "core/binary/elf/narrow_reader.h"
#include "core/binary/facts_codec.h"
#include "core/binary/find_markers.h"

#include <cstdlib>

// The narrow reader alone: LIEF runs in a process of its own, where a fuzzer sees nothing.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    Binary binary{.fileSize = size};
    try {
        const FileParts parts(file);
        const elf::Layout layout(parts, binary);
        if (layout.dynamicSegment() && elf::readDynamicTables(layout, binary))
            binary.markers = findMarkers(parts, layout.constantData());
    } catch (const BadBinary& bad) {
        noteDefect(binary, bad);
    }
    // Decoding checks that every index is in range.
    if (!decodeFacts(encodeFacts(binary)))
        std::abort();
    return 0;
}
