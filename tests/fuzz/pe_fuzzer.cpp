// LIEF runs in a child process, so this covers the part of the PE reader that does not.
#include "core/binary/pe/layout.h"

using namespace ldscope;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    try {
        const FileParts parts(file);
        Binary binary;
        const pe::Layout layout(parts, binary);
        layout.isCode(layout.exportedNames());
        layout.fileVersion();
        layout.constantData();
        layout.tablesOnly();
    } catch (const BadBinary&) { // NOLINT(bugprone-empty-catch): a refusal is a right answer
    }
    return 0;
}
