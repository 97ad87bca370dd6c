#include "app/cli/base/watch.h"

#include "core/base/text.h"
#include "core/host/terminal.h"
#include "core/host/this_process.h"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>
#include <utility>

namespace ldscope::cli {
namespace {

std::mutex progressMutex;
bool progressShown = false;
std::atomic<std::chrono::milliseconds> timeToStop{std::chrono::milliseconds(120)};

void showProgress(std::string_view stage, std::size_t done, std::size_t total)
{
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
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

} // namespace

Job watchedJob()
{
    std::stop_source stop;
    host::onInterrupt([stop]() mutable {
        stop.request_stop();
        // Work gets a moment to notice the stop and remove what it half wrote. A blocked read never would.
        std::this_thread::sleep_for(timeToStop.load());
        clearProgress();
        std::_Exit(exitInterrupted);
    });
    Job job{.stop = stop.get_token()};
    if (host::isTerminal(host::Stream::Errors))
        job.progress = showProgress;
    return job;
}

void clearProgress()
{
    const std::scoped_lock lock(progressMutex);
    if (std::exchange(progressShown, false))
        std::fputs("\r\x1b[K", stderr);
}

void allowSlowStop()
{
    timeToStop = std::chrono::minutes(1);
}

bool confirm(const std::string& question)
{
    clearProgress();
    std::fputs(fmt::format("{} [y/N] ", printable(question)).c_str(), stderr);
    std::string answer;
    if (!std::getline(std::cin, answer) || !host::isTerminal(host::Stream::Input))
        std::fputs("\n", stderr);
    return equalIgnoringCase(trim(answer), "y") || equalIgnoringCase(trim(answer), "yes");
}

} // namespace ldscope::cli
