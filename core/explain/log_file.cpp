#include "core/explain/explain.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>

namespace ldscope {
namespace {

Result<std::string> readToEnd(int descriptor, const Job& job)
{
    std::string bytes;
    std::string buffer(std::size_t{1} << 16U, '\0');
    while (bytes.size() <= logSizeLimit) {
        if (job.stopped())
            return cancelled();
        // A pipe or a terminal may stay silent for ever.
        pollfd waiting{descriptor, POLLIN, 0};
        if (::poll(&waiting, 1, 50) <= 0)
            continue;
        const auto count = ::read(descriptor, buffer.data(), buffer.size());
        if (count == 0)
            return bytes;
        if (count > 0)
            bytes.append(buffer, 0, static_cast<std::size_t>(count));
        else if (errno != EINTR && errno != EAGAIN)
            return fail(Error::Kind::Unreadable, fmt::format("cannot be read: {}", std::strerror(errno)));
    }
    return fail(Error::Kind::TooLarge, fmt::format("is larger than {} MiB", logSizeLimit >> 20U));
}

} // namespace

Result<std::string> readLogFile(const std::string& path, const Job& job)
{
    if (path == "-")
        return readToEnd(STDIN_FILENO, job);
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail(errno == ENOENT ? Error::Kind::NotFound : Error::Kind::Unreadable,
                    fmt::format("cannot be read: {}", std::strerror(errno)));
    auto bytes = readToEnd(descriptor, job);
    ::close(descriptor);
    return bytes;
}

} // namespace ldscope
