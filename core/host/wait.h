#pragma once

#include <chrono>
#include <cstdint>
#include <stop_token>

namespace ldscope::host {

// How long a read or a write may wait for the other end of a pipe. Several calls can share one deadline.
struct Wait {
    std::stop_token stop;
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
};

// How a read or a write ended.
enum class Transfer : std::uint8_t {
    Done,
    Closed, // the end of the input, or nobody reads the output any more
    Failed,
    TimedOut,
    Cancelled,
};

} // namespace ldscope::host
