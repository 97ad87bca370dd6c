#include "core/host/child_signals.h"

#include <csignal>

namespace ldscope::host {

ExitStatus exitStatusOf(int number)
{
    // As in a shell, 128 + N stands for signal N.
    const int signalNumber = number - 128;
    if (signalNumber <= 0 || signalNumber >= NSIG)
        return {ExitStatus::Kind::Exited, number};
    return {signalNumber == SIGXCPU ? ExitStatus::Kind::OutOfCpuTime : ExitStatus::Kind::Killed, signalNumber};
}

// SIGPIPE is blocked for this thread and this call only, so that `ldscope symbols | head` still ends quietly.
void survivingClosedPipe(const std::function<void()>& write)
{
    sigset_t pipeSignal;
    sigset_t before;
    sigemptyset(&pipeSignal);
    sigaddset(&pipeSignal, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &pipeSignal, &before);
    write();
    // A signal that is left pending would arrive as soon as it is unblocked.
    sigset_t pending;
    if (int taken = 0; ::sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1)
        ::sigwait(&pipeSignal, &taken);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace ldscope::host
