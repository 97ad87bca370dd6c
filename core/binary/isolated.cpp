#include "core/binary/isolated.h"

#include "core/binary/byte_view.h"
#include "core/binary/facts_codec.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

namespace ldscope {
namespace {

// The limit is on CPU time, so that a busy machine changes no result. The clock only catches a child that sleeps.
constexpr int clockFactor = 20;
constexpr int pollMilliseconds = 50;

thread_local std::stop_token threadStop;

void lowerLimit(int resource, std::uint64_t value)
{
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0 && value < limit.rlim_cur) {
        limit.rlim_cur = value;
        ::setrlimit(resource, &limit);
    }
}

// Zero where the host does not tell.
std::uint64_t addressSpaceInUse()
{
    std::array<char, 64> text{};
    const int file = ::open("/proc/self/statm", O_RDONLY);
    if (file < 0)
        return 0;
    const bool got = ::read(file, text.data(), text.size() - 1) > 0;
    ::close(file);
    return got ? std::strtoull(text.data(), nullptr, 10) * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)) : 0;
}

void confine(const ReaderLimits& limits)
{
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGXCPU, SIGINT, SIGTERM, SIGPIPE})
        std::signal(signal, SIG_DFL);
    const int nowhere = ::open("/dev/null", O_WRONLY);
    ::dup2(nowhere, STDOUT_FILENO);
    ::dup2(nowhere, STDERR_FILENO);
    lowerLimit(RLIMIT_CORE, 0);
    lowerLimit(RLIMIT_CPU, static_cast<std::uint64_t>(limits.cpuTime.count()));
    if (const auto inUse = addressSpaceInUse())
        lowerLimit(RLIMIT_AS, inUse + limits.memory);
}

Binary withDefect(Binary known, const BadBinary& bad)
{
    noteDefect(known, bad);
    return known;
}

Binary beyondReader(Binary known, std::string why)
{
    return withDefect(std::move(known), {Defect::BeyondReader, std::move(why)});
}

[[noreturn]] void runChild(const std::function<Binary()>& reader, const Binary& known, int pipe) noexcept
{
    std::string bytes;
    try {
        bytes = encodeFacts(reader());
    } catch (const BadBinary& bad) {
        bytes = encodeFacts(withDefect(known, bad));
    } catch (const std::bad_alloc&) {
        bytes = encodeFacts(beyondReader(known, "reading it takes too much memory"));
    } catch (...) {
        ::_exit(1);
    }
    for (std::string_view rest = bytes; !rest.empty();) {
        const auto written = ::write(pipe, rest.data(), rest.size());
        if (written < 0 && errno != EINTR)
            ::_exit(1);
        rest.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    ::_exit(0);
}

// All that the child writes; nothing if it is stopped or late.
std::optional<std::string> collect(int pipe, std::chrono::seconds patience)
{
    const auto deadline = std::chrono::steady_clock::now() + patience;
    std::string bytes;
    std::vector<char> buffer(1 << 16);
    while (!threadStop.stop_requested() && std::chrono::steady_clock::now() < deadline) {
        pollfd waiting{pipe, POLLIN, 0};
        if (::poll(&waiting, 1, pollMilliseconds) <= 0)
            continue;
        const auto got = ::read(pipe, buffer.data(), buffer.size());
        if (got > 0)
            bytes.append(buffer.data(), static_cast<std::size_t>(got));
        else if (got == 0 || errno != EINTR)
            return bytes;
    }
    return {};
}

} // namespace

ReaderLimits ReaderLimits::forInput(std::uint64_t bytes)
{
    ReaderLimits limits;
    limits.cpuTime += std::chrono::seconds(bytes >> 20U);
    limits.memory += 16 * bytes;
    return limits;
}

Binary readIsolated(const std::function<Binary()>& reader, Binary known, const ReaderLimits& limits)
{
    // No other child may inherit the writing end, or the end of this one's output would never be seen.
    static std::mutex forking;
    std::unique_lock lock(forking);
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0)
        return beyondReader(std::move(known), "no process could be started to read it");
    for (const int end : ends)
        ::fcntl(end, F_SETFD, FD_CLOEXEC);
    const pid_t child = ::fork();
    if (child == 0) {
        ::close(ends[0]);
        confine(limits);
        runChild(reader, known, ends[1]);
    }
    ::close(ends[1]);
    lock.unlock();
    if (child < 0) {
        ::close(ends[0]);
        return beyondReader(std::move(known), "no process could be started to read it");
    }

    const auto bytes = collect(ends[0], limits.cpuTime * clockFactor);
    ::close(ends[0]);
    if (!bytes)
        ::kill(child, SIGKILL);
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    if (!bytes || (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU))
        return beyondReader(std::move(known), "reading it takes too long");
    auto binary = decodeFacts(*bytes);
    return binary ? *std::move(binary) : beyondReader(std::move(known), "it crashed the reader");
}

void ownSymbolNames(Binary& binary)
{
    const auto forEachName = [&](const auto& visit) {
        for (auto& symbol : binary.imports)
            visit(symbol.name);
        for (auto& symbol : binary.exports)
            visit(symbol.name);
    };
    auto names = std::make_shared<std::string>();
    forEachName([&](std::string_view name) { *names += name; });
    std::size_t at = 0;
    forEachName([&](std::string_view& name) {
        name = std::string_view(*names).substr(at, name.size());
        at += name.size();
    });
    binary.names = std::move(names);
}

ReaderStop::ReaderStop(std::stop_token stop)
    : m_outer(std::exchange(threadStop, std::move(stop)))
{
}

bool ReaderStop::requested()
{
    return threadStop.stop_requested();
}

ReaderStop::~ReaderStop()
{
    threadStop = std::move(m_outer);
}

} // namespace ldscope
