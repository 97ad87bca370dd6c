#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>

namespace ldscope::host {

// How a read or a write ended.
enum class Transfer : std::uint8_t {
    Done,
    Closed, // the end of the input, or nobody reads the output any more
    Failed,
    TimedOut,
    Cancelled,
};

// How long a read or a write may wait for the other end of a pipe. Several calls can share one deadline.
struct Wait {
    // No system call can watch a stop token, so waiting is done in slices of this length.
    static constexpr std::chrono::duration<int, std::milli> slice{20};

    std::stop_token stop;
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();

    // Why to wait no longer, if so.
    std::optional<Transfer> over() const
    {
        if (stop.stop_requested())
            return Transfer::Cancelled;
        if (std::chrono::steady_clock::now() >= deadline)
            return Transfer::TimedOut;
        return std::nullopt;
    }
};

} // namespace ldscope::host
