#include "core/loader/dyld/dyld_process.h"
#include "core/loader/elf/elf_process.h"
#include "core/loader/windows/windows_process.h"

namespace ldscope {

std::unique_ptr<Process> makeProcess(Catalog& catalog)
{
    const auto& platform = catalog.environment().platform;
    if (platform.os == Os::MacOs)
        return makeDyldProcess(catalog);
    if (platform.os == Os::Windows)
        return makeWindowsProcess(catalog);
    return platform.libc == Libc::Musl ? makeMuslProcess(catalog) : makeGlibcProcess(catalog);
}

} // namespace ldscope
