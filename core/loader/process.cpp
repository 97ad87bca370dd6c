#include "core/loader/process_base.h"

namespace ldscope {

std::unique_ptr<Process> makeProcess(Catalog& catalog, std::shared_ptr<const Assumptions> assumptions)
{
    const auto& platform = catalog.environment().platform;
    if (platform.os == Os::MacOs)
        return makeDyldProcess(catalog, std::move(assumptions));
    if (platform.os == Os::Windows)
        return makeWindowsProcess(catalog, std::move(assumptions));
    if (platform.libc == Libc::Musl)
        return makeMuslProcess(catalog, std::move(assumptions));
    return makeGlibcProcess(catalog, std::move(assumptions));
}

} // namespace ldscope
