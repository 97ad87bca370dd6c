#include "core/host/common_posix.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

namespace ldscope::host {

Descriptor::~Descriptor()
{
    if (m_number >= 0)
        ::close(m_number);
}

Transfer waitUntilReady(int descriptor, short events, const Wait& wait)
{
    // poll() cannot watch a stop token, so it wakes this often to look.
    constexpr int sliceMilliseconds = 20;
    while (!wait.stop.stop_requested()) {
        if (std::chrono::steady_clock::now() >= wait.deadline)
            return Transfer::TimedOut;
        pollfd watched{.fd = descriptor, .events = events};
        if (::poll(&watched, 1, sliceMilliseconds) > 0)
            return Transfer::Done;
    }
    return Transfer::Cancelled;
}

Transfer readInto(std::string& bytes, int descriptor, std::size_t count, const Wait& wait)
{
    std::vector<char> buffer(std::min<std::size_t>(count, 1U << 16U));
    while (count > 0) {
        if (const auto ready = waitUntilReady(descriptor, POLLIN, wait); ready != Transfer::Done)
            return ready;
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

std::vector<char*> argvOf(Strings& words)
{
    std::vector<char*> pointers;
    for (auto& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace ldscope::host
