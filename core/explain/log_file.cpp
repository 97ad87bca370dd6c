#include "core/explain/explain.h"
#include "core/host/files.h"

#include <fmt/format.h>

namespace ldscope {

Result<std::string> readLogFile(const std::string& path, const Job& job)
{
    auto bytes = host::readStream(path, logSizeLimit + 1, job.stop);
    if (job.stopped())
        return cancelled();
    if (!bytes)
        return fail(bytes.error() == std::errc::no_such_file_or_directory ? Error::Kind::NotFound
                                                                          : Error::Kind::Unreadable,
                    "cannot be read: " + bytes.error().message());
    if (bytes->size() > logSizeLimit)
        return fail(Error::Kind::TooLarge, fmt::format("is larger than {} MiB", logSizeLimit >> 20U));
    return *std::move(bytes);
}

} // namespace ldscope
