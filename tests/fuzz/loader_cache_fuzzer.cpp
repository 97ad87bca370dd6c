#include "core/loader/elf/loader_cache.h"

using namespace ldscope;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const Platform platform{.machine = Machine::X86_64, .libc = Libc::Glibc};
    parseLoaderCache(bytes, platform);
    parseLoaderCache(rewriteLoaderCache(bytes, platform, [](std::string_view path) { return std::string(path); }),
                     platform);
    return 0;
}
