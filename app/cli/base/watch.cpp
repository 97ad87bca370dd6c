#include "app/cli/base/watch.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

namespace ldscope::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::mutex progressMutex;
bool progressShown = false;
std::array<int, 2> signalPipe{-1, -1};

void showProgress(std::string_view stage, std::size_t done, std::size_t total)
{
    const std::scoped_lock lock(progressMutex);
    static auto next = Clock::now() + 300ms; // quick work shows nothing
    if (Clock::now() < next)
        return;
    next = Clock::now() + 80ms;
    progressShown = true;
    std::fputs(
        fmt::format("\r\x1b[K{}{}", printable(stage), total > 0 ? fmt::format(" {}/{}", done, total) : "").c_str(),
        stderr);
}

extern "C" void onSignal(int /*number*/)
{
    [[maybe_unused]] const auto written = ::write(signalPipe[1], "!", 1);
}

// Work gets a moment to notice the stop and remove what it half wrote. A blocked read never would.
void stopOnSignal(std::stop_source stop)
{
    if (::pipe(signalPipe.data()) != 0)
        return;
    std::thread([stop = std::move(stop)]() mutable {
        char byte = 0;
        while (::read(signalPipe[0], &byte, 1) != 1) {}
        stop.request_stop();
        std::this_thread::sleep_for(120ms);
        clearProgress();
        ::_exit(exitInterrupted);
    }).detach();
    std::signal(SIGINT, onSignal);
    std::signal(SIGTERM, onSignal);
}

} // namespace

Job watchedJob()
{
    const std::stop_source stop;
    stopOnSignal(stop);
    Job job{.stop = stop.get_token()};
    if (::isatty(STDERR_FILENO) != 0)
        job.progress = showProgress;
    return job;
}

void clearProgress()
{
    const std::scoped_lock lock(progressMutex);
    if (std::exchange(progressShown, false))
        std::fputs("\r\x1b[K", stderr);
}

} // namespace ldscope::cli
