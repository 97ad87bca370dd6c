// Children are started from worker threads, also inside the Qt process. After fork() in such a process, the child may
// do only async-signal-safe work until exec, because another thread may have held any lock. posix_spawn() keeps that
// rule for us. reproc does not: its child lists the open descriptors with opendir(), which allocates. Nor can it start
// a process group, without which a cancelled compiler driver leaves its compiler running.

#include "core/host/child_process.h"
#include "core/host/common_posix.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

namespace ldscope::host {
namespace {

class PosixChild final : public ChildProcess {
public:
    PosixChild(pid_t pid, Descriptor input, Descriptor output)
        : m_pid(pid)
        , m_input(std::move(input))
        , m_output(std::move(output))
    {
    }
    ~PosixChild() override { kill(); }

    Transfer write(std::string_view bytes, const Wait& wait) override
    {
        while (!bytes.empty()) {
            if (const auto ready = waitUntilReady(m_input.get(), POLLOUT, wait); ready != Transfer::Done)
                return ready;
            const auto sent = ::send(m_input.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent >= 0)
                bytes.remove_prefix(static_cast<std::size_t>(sent));
            else if (errno != EINTR && errno != EAGAIN)
                return Transfer::Closed;
        }
        return Transfer::Done;
    }

    void closeInput() override { ::shutdown(m_input.get(), SHUT_WR); }

    Transfer read(std::string& bytes, std::size_t count, const Wait& wait) override
    {
        return readInto(bytes, m_output.get(), count, wait);
    }

    ExitStatus finish(const Wait& wait) override
    {
        while (!m_status && !wait.stop.stop_requested() && std::chrono::steady_clock::now() < wait.deadline)
            if (!reap(WNOHANG))
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
        return kill();
    }

    ExitStatus kill() override
    {
        // Once it is reaped, its number may belong to another process.
        if (!m_status)
            ::kill(-m_pid, SIGKILL);
        while (!m_status)
            reap(0);
        return *m_status;
    }

private:
    bool reap(int options)
    {
        int status = 0;
        const pid_t reaped = ::waitpid(m_pid, &status, options);
        if (reaped == 0 || (reaped < 0 && errno == EINTR))
            return false;
        using enum ExitStatus::Kind;
        if (WIFSIGNALED(status))
            m_status = {WTERMSIG(status) == SIGXCPU ? OutOfCpuTime : Killed, WTERMSIG(status)};
        else
            m_status = {Exited, WEXITSTATUS(status)};
        return true;
    }

    pid_t m_pid;
    Descriptor m_input;
    Descriptor m_output;
    std::optional<ExitStatus> m_status;
};

// The child's number, or nothing. It leads a process group of its own, and starts with default signal handling.
std::optional<pid_t> spawn(const Command& command, int input, int output)
{
    auto words = command.words;
    // posix_spawn() cannot change the folder before glibc 2.29. The shell does, and then becomes the program.
    if (!command.directory.empty())
        words.insert(words.begin(), {"/bin/sh", "-c", R"(CDPATH= cd -P -- "$0" && exec "$@")", command.directory});

    posix_spawn_file_actions_t streams;
    ::posix_spawn_file_actions_init(&streams);
    ::posix_spawn_file_actions_adddup2(&streams, input, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    if (command.mergesErrors)
        ::posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    else
        ::posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    sigset_t all;
    sigset_t none;
    ::sigfillset(&all);
    ::sigemptyset(&none);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigdefault(&attributes, &all);
    ::posix_spawnattr_setsigmask(&attributes, &none);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    pid_t pid = 0;
    const int error = ::posix_spawnp(&pid, words[0].c_str(), &streams, &attributes, argvOf(words).data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&streams);
    return error == 0 ? std::optional(pid) : std::nullopt;
}

} // namespace

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(const Command& command)
{
    // The input is a socket, since only send() can be told not to raise SIGPIPE. All four ends are close-on-exec from
    // the start, so that no child of another thread holds one open.
    std::array<int, 2> input{-1, -1};
    std::array<int, 2> output{-1, -1};
    const bool connected = ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input.data()) == 0
        && ::pipe2(output.data(), O_CLOEXEC) == 0;
    const Descriptor childInput(input[0]);
    const Descriptor childOutput(output[1]);
    Descriptor ourInput(input[1]);
    Descriptor ourOutput(output[0]);
    const auto pid = connected ? spawn(command, childInput.get(), childOutput.get()) : std::nullopt;
    if (!pid)
        return fail(Error::Kind::NotFound, command.words.front() + " could not be started");
    return std::make_unique<PosixChild>(*pid, std::move(ourInput), std::move(ourOutput));
}

} // namespace ldscope::host
