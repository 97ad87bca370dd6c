#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>
#include <string_view>

namespace ldscope {

// How long work is watched and stopped. `progress` may be called from any thread.
struct Job {
    std::stop_token stop;
    std::function<void(std::string_view stage, std::size_t done, std::size_t total)> progress;

    bool stopped() const { return stop.stop_requested(); }
    void report(std::string_view stage, std::size_t done = 0, std::size_t total = 0) const;
};

// Calls `work` for each index on all cores but `spareCores`, and skips the rest once `stop` is requested.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work, const std::stop_token& stop = {},
                 std::size_t spareCores = 0);

} // namespace ldscope
