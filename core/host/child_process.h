#pragma once

#include "core/base/result.h"
#include "core/base/text.h"
#include "core/host/wait.h"

#include <memory>

namespace ldscope::host {

struct Command {
    Strings words;             // the program, which is looked up in PATH, and its arguments
    std::string directory;     // where it starts; empty for the working directory
    bool mergesErrors = false; // its stderr joins its stdout; otherwise it is discarded
    Variables variables;       // set on top of this process's own
};

struct ExitStatus {
    enum class Kind : std::uint8_t { Exited, Killed, OutOfCpuTime };
    Kind kind = Kind::Exited;
    int code = 0; // the exit code, or the number of the signal

    bool succeeded() const { return kind == Kind::Exited && code == 0; }
};

// A running program whose stdin and stdout are connected to this process. Any thread may start one, and one thread at
// a time may use it. The terminal's Ctrl-C reaches it too. It is killed when this object is destroyed.
class ChildProcess {
public:
    // Fails with Error::Kind::NotFound.
    static Result<std::unique_ptr<ChildProcess>> start(const Command& command);
    virtual ~ChildProcess() = default;

    // Writing to a child that has died gives Transfer::Closed, and raises no SIGPIPE.
    virtual Transfer write(std::string_view bytes, const Wait& wait) = 0;
    virtual void closeInput() = 0;
    // Appends exactly `count` bytes to `bytes`. Unless the result is Transfer::Done, it appends those that came.
    virtual Transfer read(std::string& bytes, std::size_t count, const Wait& wait) = 0;
    // Appends what is there, once there is anything.
    virtual Transfer readSome(std::string& bytes, const Wait& wait) = 0;

    // Lets the child end by itself for as long as `wait` allows, and then kills it.
    virtual ExitStatus finish(const Wait& wait) = 0;
    // Ends the child, though not the programs that it has started. A child that had ended already keeps its own status.
    virtual ExitStatus kill() = 0;
};

struct CommandResult {
    ExitStatus status;
    std::string output; // the first MiB
};

// Runs a command to its end, with an empty stdin. It is an error if it cannot be started, or if it is stopped or late,
// which kills it.
Result<CommandResult> runCommand(const Command& command, const Wait& wait);

// The same for long output, which `takeLine` gets as it comes. If that returns false, the program is killed.
Result<ExitStatus> streamCommand(const Command& command, const Wait& wait,
                                 const std::function<bool(std::string_view)>& takeLine);

Command shellCommand(const std::string& line); // as the user's paste would run

// The first program of that name in the folders of `searchPath`, a value of PATH. Empty if there is none.
std::string findProgram(std::string_view name, std::string_view searchPath);

} // namespace ldscope::host
