#pragma once

#include "core/host/child_process.h"

#include <mutex>

namespace ldscope::host {

struct ReaderLimits {
    std::chrono::seconds cpuTime;
    std::uint64_t memory; // bytes, beyond what the process holds once it has the request
};

enum class ReaderFailure : std::uint8_t { NotStarted, Crashed, TooSlow, OutOfMemory, Cancelled };

// Runs one function in other processes, so that an input which makes it crash, loop or allocate without end costs
// only that one call. A request is a list of byte strings, and the answer is one.
//
// A reader process is this very program, started again with the one argument --serve-reader=NAME. Define each pool at
// namespace scope. Its constructor then runs before main(), and in a process that has that argument it serves requests
// and never returns. So every program that links a pool can be its own reader, whoever wrote its main(), and nothing
// else has to be installed. The price is that `handler` must not use an object of another file that is constructed at
// start-up. Constants, static variables of functions, and shared libraries are ready.
//
// A process is started when a call finds none idle, and is reused. It ends with the pool, or as soon as this program
// dies.
class ReaderPool {
public:
    using Handler = std::function<std::string(Strings request)>;

    ReaderPool(std::string_view name, const Handler& handler);

    // Safe from many threads.
    std::expected<std::string, ReaderFailure> run(const std::vector<std::string_view>& request,
                                                  const ReaderLimits& limits, const std::stop_token& stop) const;

private:
    std::unique_ptr<ChildProcess> takeIdle() const;

    std::string m_argument;
    mutable std::mutex m_mutex;
    mutable std::vector<std::unique_ptr<ChildProcess>> m_idle;
};

} // namespace ldscope::host
