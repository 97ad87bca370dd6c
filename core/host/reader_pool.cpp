#include "core/host/reader_pool.h"

#include "core/base/byte_view.h"
#include "core/host/reader_process.h"

#include <algorithm>
#include <cstdlib>

// A request is the CPU time, the memory and the number of its parts, and then each part after its size. An answer
// follows its size too. Numbers have 64 bits, little-endian.
namespace ldscope::host {
namespace {

using Answer = std::expected<std::string, ReaderFailure>;

constexpr int outOfMemoryExitCode = 12;
// The limit is on CPU time, so that a busy machine changes no result. The clock only catches a reader that sleeps.
constexpr int clockFactor = 20;
// A process keeps much of the heap that a request needed, so after a large one it is not kept waiting.
constexpr std::size_t largeRequest = 32 << 20;

std::string wireNumber(std::uint64_t value)
{
    std::string bytes;
    for (unsigned shift = 0; shift < 64; shift += 8)
        bytes += static_cast<char>(value >> shift);
    return bytes;
}

[[noreturn]] void serveRequests(const ReaderPool::Handler& handler) noexcept
{
    const ReaderProcess process;
    const auto number = [&] { return ByteView(process.receive(8)).u64(0); };
    try {
        for (;;) {
            const ReaderLimits limits{std::chrono::seconds(number()), number()};
            Strings request(number());
            for (auto& part : request)
                part = process.receive(number());
            process.limit(&limits);
            const auto answer = handler(std::move(request));
            process.limit(nullptr);
            process.send(wireNumber(answer.size()));
            process.send(answer);
        }
    } catch (const std::bad_alloc&) {
        std::_Exit(outOfMemoryExitCode);
    }
}

Answer askReader(ChildProcess& reader, const std::vector<std::string_view>& request, const ReaderLimits& limits,
                 const std::stop_token& stop)
{
    const Wait wait{stop, std::chrono::steady_clock::now() + (limits.cpuTime * clockFactor)};
    auto transfer = Transfer::Done;
    const auto send = [&](std::string_view bytes) {
        if (transfer == Transfer::Done)
            transfer = reader.write(bytes, wait);
    };
    send(wireNumber(limits.cpuTime.count()) + wireNumber(limits.memory) + wireNumber(request.size()));
    for (const auto part : request) {
        send(wireNumber(part.size()));
        send(part);
    }

    std::string size;
    std::string answer;
    if (transfer == Transfer::Done)
        transfer = reader.read(size, 8, wait);
    if (transfer == Transfer::Done)
        transfer = reader.read(answer, ByteView(size).u64(0), wait);
    if (transfer == Transfer::Done)
        return answer;

    const auto status = reader.kill();
    if (transfer == Transfer::Cancelled)
        return std::unexpected(ReaderFailure::Cancelled);
    if (transfer == Transfer::TimedOut || status.kind == ExitStatus::Kind::OutOfCpuTime)
        return std::unexpected(ReaderFailure::TooSlow);
    const bool outOfMemory = status.kind == ExitStatus::Kind::Exited && status.code == outOfMemoryExitCode;
    return std::unexpected(outOfMemory ? ReaderFailure::OutOfMemory : ReaderFailure::Crashed);
}

} // namespace

ReaderPool::ReaderPool(std::string_view name, const Handler& handler)
    : m_argument("--serve-reader=" + std::string(name))
{
    if (hasOnlyArgument(m_argument))
        serveRequests(handler);
}

std::unique_ptr<ChildProcess> ReaderPool::takeIdle() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_idle.empty())
        return nullptr;
    auto reader = std::move(m_idle.back());
    m_idle.pop_back();
    return reader;
}

Answer ReaderPool::run(const std::vector<std::string_view>& request, const ReaderLimits& limits,
                       const std::stop_token& stop) const
{
    Answer answer = std::unexpected(ReaderFailure::Crashed);
    auto reader = takeIdle();
    if (reader)
        answer = askReader(*reader, request, limits, stop);
    // A used process may have been killed while it waited, or an earlier input may have corrupted its heap. Only a
    // crash of a fresh one is the fault of this request.
    if (!answer && answer.error() == ReaderFailure::Crashed) {
        auto fresh = ChildProcess::start({{selfProgram(), m_argument}});
        if (!fresh)
            return std::unexpected(ReaderFailure::NotStarted);
        reader = *std::move(fresh);
        answer = askReader(*reader, request, limits, stop);
    }
    if (answer && std::ranges::all_of(request, [](std::string_view part) { return part.size() < largeRequest; })) {
        const std::scoped_lock lock(m_mutex);
        m_idle.push_back(std::move(reader));
    }
    return answer;
}

} // namespace ldscope::host
