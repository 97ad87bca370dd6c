#include "core/host/common_posix.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

namespace ldscope::host {

Transfer readInto(std::string& bytes, int descriptor, std::size_t count, const Wait& wait)
{
    std::vector<char> buffer(std::min<std::size_t>(count, 1U << 16U));
    while (count > 0) {
        if (const auto why = wait.over())
            return *why;
        if (pollfd watched{.fd = descriptor, .events = POLLIN}; ::poll(&watched, 1, Wait::slice.count()) <= 0)
            continue;
        const auto got = ::read(descriptor, buffer.data(), std::min(count, buffer.size()));
        if (got == 0)
            return Transfer::Closed;
        if (got > 0) {
            bytes.append(buffer.data(), static_cast<std::size_t>(got));
            count -= static_cast<std::size_t>(got);
        } else if (errno != EINTR && errno != EAGAIN) {
            return Transfer::Failed;
        }
    }
    return Transfer::Done;
}

int writeAll(int descriptor, std::string_view bytes)
{
    while (!bytes.empty()) {
        const auto written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(static_cast<std::size_t>(written));
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

} // namespace ldscope::host
