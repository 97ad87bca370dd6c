#include "core/host/child_process.h"

namespace ldscope::host {

Result<CommandResult> runCommand(const Command& command, const Wait& wait)
{
    constexpr std::size_t mostOutput = 1U << 20U;
    const auto child = ChildProcess::start(command);
    if (!child)
        return std::unexpected(child.error());
    (*child)->closeInput();
    CommandResult result;
    auto transfer = (*child)->read(result.output, mostOutput, wait);
    // The rest must still be read, or the child would block on a full pipe.
    for (std::string rest; transfer == Transfer::Done; rest.clear())
        transfer = (*child)->read(rest, mostOutput, wait);
    result.status = (*child)->finish(wait);
    if (wait.stop.stop_requested())
        return cancelled();
    if (std::chrono::steady_clock::now() >= wait.deadline)
        return fail(Error::Kind::Unreadable, command.words.front() + " did not finish in time");
    return result;
}

} // namespace ldscope::host
