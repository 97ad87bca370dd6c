#include "core/link/compiler.h"

#include "core/host/child_process.h"
#include "core/host/files.h"
#include "core/link/words.h"
#include "core/source/folder_source.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::linking {
namespace {

// What it printed. If it fails, its first error is ours.
Result<std::string> runCompiler(const Strings& words, const std::string& directory, const Job& job)
{
    auto ran = host::runCommand({.words = words, .directory = directory, .mergesErrors = true}, {job.stop});
    if (!ran)
        return std::unexpected(ran.error());
    if (ran->status.succeeded())
        return std::move(ran->output);
    const auto all = lines(ran->output);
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
    const auto answer = runCompiler(question, command.directory, job);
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
    const host::TemporaryFolder folder;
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
    if (const auto ran = runCompiler(words, command.directory, job); !ran)
        return fail(ran.error().kind, fmt::format("cannot compile {}: {}", file.value, ran.error().message));
    return openFolder()->readText(object);
}

} // namespace ldscope::linking
