// LIEF runs in a child process, so this covers the part of the PE reader that does not.
#include "core/binary/pe/headers.h"

using namespace ldscope;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    Binary binary;
    catchDefects(binary, [&] {
        const FileParts parts(file);
        const pe::Headers headers(parts, binary);
        headers.exportedNames();
        headers.code();
        headers.fileVersion();
        headers.constantData();
        headers.tablesOnly();
    });
    return 0;
}
