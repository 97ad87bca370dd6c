#include "core/base/job.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace ldscope {

void Job::report(std::string_view stage, std::size_t done, std::size_t total) const
{
    if (progress)
        progress(stage, done, total);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work, const std::stop_token& stop,
                 std::size_t spareCores)
{
    // The work is mostly system calls, which stop scaling beyond this.
    static const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
    std::atomic<std::size_t> next = 0;
    const auto drain = [&] {
        for (auto index = next++; index < count && !stop.stop_requested(); index = next++)
            work(index);
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t i = 1; i < count && i + spareCores < cores; ++i)
        helpers.push_back(std::async(std::launch::async, drain));
    drain();
    for (auto& helper : helpers)
        helper.get();
}

} // namespace ldscope
