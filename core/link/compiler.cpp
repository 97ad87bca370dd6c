#include "core/link/compiler.h"

#include "core/link/words.h"
#include "core/source/folder_source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>

namespace ldscope::linking {
namespace {

class TemporaryFolder {
public:
    TemporaryFolder()
    {
        std::error_code error;
        auto pattern =
            (std::filesystem::absolute(std::filesystem::temp_directory_path(error), error) / "ldscope-XXXXXX").string();
        if (!error && ::mkdtemp(pattern.data()))
            m_path = pattern;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder()
    {
        std::error_code ignored;
        if (!m_path.empty())
            std::filesystem::remove_all(m_path, ignored);
    }
    const std::string& path() const { return m_path; }

private:
    std::string m_path;
};

constexpr int couldNotStart = 127;

// In a process group of its own, so that a stop also ends the programs that the compiler has started.
pid_t start(Strings words, const std::string& directory, int output)
{
    std::vector<char*> pointers;
    for (auto& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    const pid_t child = ::fork();
    if (child == 0) {
        ::setpgid(0, 0);
        ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
        ::dup2(output, STDOUT_FILENO);
        ::dup2(output, STDERR_FILENO);
        if (::chdir(directory.c_str()) == 0)
            ::execvp(pointers[0], pointers.data());
        ::_exit(couldNotStart);
    }
    if (child > 0)
        ::setpgid(child, child);
    return child;
}

// What it printed, or that as the error.
Result<std::string> run(const Strings& words, const std::string& directory, const Job& job)
{
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        return fail(Error::Kind::Unreadable, words[0] + " could not be started");
    const pid_t child = start(words, directory, ends[1]);
    ::close(ends[1]);
    std::string output;
    while (child > 0 && !job.stopped()) {
        pollfd waiting{ends[0], POLLIN, 0};
        if (::poll(&waiting, 1, 50) <= 0)
            continue;
        std::array<char, 4096> buffer{};
        const auto got = ::read(ends[0], buffer.data(), buffer.size());
        if (got <= 0)
            break;
        if (output.size() < (1U << 20U))
            output.append(buffer.data(), static_cast<std::size_t>(got));
    }
    ::close(ends[0]);
    if (child > 0 && job.stopped())
        ::kill(-child, SIGKILL);
    int status = 0;
    while (child > 0 && ::waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    if (job.stopped())
        return cancelled();
    if (child < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == couldNotStart))
        return fail(Error::Kind::NotFound, words[0] + " could not be started");
    if (status == 0)
        return output;
    const auto all = lines(output);
    const auto first = std::ranges::find_if(all, [](std::string_view line) { return line.contains("error"); });
    return fail(Error::Kind::Invalid, first == all.end() ? words[0] + " failed" : std::string(*first));
}

// The program and its own flags: no inputs, nothing for the linker, and nothing that writes a file.
Strings compilerFlags(const LinkCommand& command)
{
    Strings words{command.program};
    for (const auto& argument : command.arguments) {
        const auto& first = argument.words[0];
        if (first == "/link" || first == "-link")
            break;
        const bool isOwn = argument.dialect == Dialect::Driver || command.kind == Program::MsvcCompiler;
        const bool shapesLink = argument.meaning == Meaning::Other || argument.meaning == Meaning::Architecture
            || argument.meaning == Meaning::AllowUndefined;
        if (isOwn && shapesLink && !first.starts_with("-Wp,-M") && !first.starts_with("-MF"))
            words.insert(words.end(), argument.words.begin(), argument.words.end());
    }
    return words;
}

} // namespace

Result<ImplicitArguments> askCompiler(const Source& source, const LinkCommand& command, const Job& job)
{
    // The compiler hands this on where the user's inputs would go.
    const std::string marker = "--ldscope-inputs";
    auto question = compilerFlags(command);
    question.insert(question.end(), {"-###", "-Wl," + marker});
    const auto answer = run(question, command.directory, job);
    if (!answer)
        return std::unexpected(answer.error());
    for (const auto line : lines(*answer)) {
        const auto words = splitResponseFile(line, false);
        if (!std::ranges::contains(words, marker))
            continue;
        const auto parsed = parseLinkerWords(source, words, command.directory);
        if (!parsed)
            return std::unexpected(parsed.error());
        const auto& all = parsed->arguments;
        const auto middle = std::ranges::find(all, Strings{marker}, &Argument::words);
        return ImplicitArguments{parsed->linker, {all.begin(), middle}, {middle, all.end()}};
    }
    return fail(Error::Kind::Invalid, command.program + " -### printed no link command");
}

Result<std::string> compileSource(const LinkCommand& command, const Argument& file, const Job& job)
{
    const TemporaryFolder folder;
    if (folder.path().empty())
        return fail(Error::Kind::Unreadable, fmt::format("cannot compile {}: no temporary folder", file.value));
    const auto object = folder.path() + "/source.o";
    auto words = compilerFlags(command);
    if (!file.language.empty())
        words.insert(words.end(), {"-x", file.language});
    // Machine code, even with -flto. No warnings, since the flags for linking go unused here.
    if (command.kind == Program::MsvcCompiler)
        words.insert(words.end(),
                     {"/w", "/c", "/Fo" + object, (file.value.ends_with(".c") ? "/Tc" : "/Tp") + file.value});
    else
        words.insert(words.end(), {"-fno-lto", "-w", "-c", file.value, "-o", object});
    if (const auto ran = run(words, command.directory, job); !ran)
        return fail(ran.error().kind, fmt::format("cannot compile {}: {}", file.value, ran.error().message));
    return openFolder()->readText(object);
}

} // namespace ldscope::linking
