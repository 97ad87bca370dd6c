#include "core/link/command.h"

#include "core/base/decode_text.h"
#include "core/base/paths.h"
#include "core/facts/libraries.h"
#include "core/link/words.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace ldscope::linking {
namespace {

std::string programName(std::string_view word)
{
    auto name = lowercase(word.substr(word.find_last_of("/\\") + 1));
    return name.ends_with(".exe") ? name.substr(0, name.size() - 4) : name;
}

// This also decides what ldscope is willing to run, so it goes by a closed list of names, in name_habits.tsv.
std::optional<Program> kindOf(std::string_view word)
{
    const auto name = programName(word);
    if (name == "link" || name.starts_with("lld-link"))
        return Program::MsvcLinker;
    if (name == "cl" || name.starts_with("clang-cl"))
        return Program::MsvcCompiler;
    if (looksLike("compiler", name))
        return Program::Compiler;
    return looksLike("linker", name) ? std::optional(Program::Linker) : std::nullopt;
}

// Drops what stands before the program in logs and build files: a prompt, Ninja's counter, variables, a launcher.
Strings withoutPrefix(Strings words)
{
    const auto first = std::ranges::find_if_not(words, std::bind_front(looksLike, "command prefix"));
    words.erase(words.begin(), first);
    return words;
}

Linker linkerNamed(std::string_view name, Linker otherwise)
{
    if (name.contains("ld64"))
        return Linker::Apple;
    if (name.contains("lld") || name.contains("mold"))
        return Linker::Lld;
    return name.contains("bfd") || name.contains("gold") ? Linker::Gnu : otherwise;
}

class Parser {
public:
    Parser(const Source& source, const std::string& program, Program kind, const std::string& directory)
        : m_source(source)
        , m_command{directory, program, kind}
    {
    }

    Result<LinkCommand> parse(std::span<const std::string> given)
    {
        Strings words;
        for (const auto& word : given)
            expand(word, words);
        if (m_command.kind == Program::Compiler)
            readDriverWords(words);
        else
            readLinkerWords(words);
        if (m_error)
            return std::unexpected(*m_error);
        chooseLinker();
        return std::move(m_command);
    }

private:
    // Response files may name others, and so themselves.
    void expand(const std::string& word, Strings& words, int depth = 0)
    {
        if (!word.starts_with('@') || word.starts_with("@loader_path") || word.starts_with("@rpath")
            || word.starts_with("@executable_path")) {
            words.push_back(word);
            return;
        }
        if (depth > 16 || ++m_responseFiles > 1000 || words.size() > 1'000'000)
            m_error = {Error::Kind::Loop, fmt::format("{}: response files name each other without end", word)};
        if (m_error)
            return;
        const auto text = m_source.readText(m_command.hostPath(word.substr(1)));
        if (!text) {
            m_error = {text.error().kind, "cannot read the response file " + text.error().message};
            return;
        }
        const auto plain = decodeText(*text);
        if (!plain) {
            m_error = {plain.error().kind,
                       fmt::format("the response file {} {}", word.substr(1), plain.error().message)};
            return;
        }
        for (const auto& inner : splitResponseFile(*plain, m_command.isForWindowsShell()))
            expand(inner, words, depth + 1);
    }

    // An option and its value may come in two -Wl, words, so neighbours are read together.
    void readDriverWords(std::span<const std::string> words)
    {
        Strings forwarded;
        std::string language;
        const auto flush = [&] { readLinkerWords(std::exchange(forwarded, {})); };
        while (!words.empty()) {
            const auto& word = words.front();
            const bool isTypo = word.starts_with("-W1,") || word.starts_with("-WI,") || word.starts_with("-wl,");
            if (word == "-Xlinker" && words.size() > 1) {
                expand(words[1], forwarded);
                words = words.subspan(2);
            } else if (word.starts_with("-Wl,") || isTypo) {
                if (isTypo)
                    flush();
                const auto first = m_command.arguments.size();
                for (const auto part : split(std::string_view(word).substr(4), ','))
                    expand(std::string(part), forwarded);
                if (isTypo)
                    flush();
                if (first < m_command.arguments.size())
                    m_command.arguments[first].mistyped = word;
                words = words.subspan(1);
            } else {
                auto argument = takeDriverArgument(words);
                if (argument.meaning == Meaning::File && !forwarded.empty() && forwarded.back() == "-force_load") {
                    forwarded.push_back(argument.value);
                    continue;
                }
                flush();
                if (argument.meaning == Meaning::Language)
                    language = argument.value == "none" ? "" : argument.value;
                argument.language = language;
                add(argument);
            }
        }
        flush();
    }

    void readLinkerWords(std::span<const std::string> words)
    {
        while (!words.empty())
            add(takeLinkerArgument(words, m_command.isForWindowsShell()));
    }

    void add(Argument argument)
    {
        if (argument.meaning != Meaning::File) {
            if (m_command.kind == Program::MsvcCompiler && (argument.words[0] == "/c" || argument.words[0] == "-c"))
                argument.meaning = Meaning::NoLink;
            m_command.arguments.push_back(std::move(argument));
            return;
        }
        for (const auto& path : matches(argument.value)) {
            argument.meaning =
                looksLike("compiler input", path) || !argument.language.empty() ? Meaning::SourceFile : Meaning::File;
            argument.words = {path};
            argument.value = path;
            if (!path.empty())
                m_command.arguments.push_back(argument);
        }
    }

    // Pasted text has not been through a shell, so lib/*.a is still a pattern.
    Strings matches(const std::string& pattern) const
    {
        const auto name = fileName(pattern);
        if (!name.contains('*') || m_source.isFile(m_command.hostPath(pattern)))
            return {pattern};
        const auto folder = pattern.substr(0, pattern.size() - name.size());
        Strings found;
        for (const auto& entry : m_source.entries(m_command.hostPath(folder + ".")))
            if (!entry.name.starts_with('.') && matchesGlob(name, entry.name))
                found.push_back(folder + entry.name);
        return found.empty() ? Strings{pattern} : found;
    }

    void chooseLinker()
    {
        auto& linker = m_command.linker;
        if (m_command.kind == Program::Linker) {
            const auto real = m_source.realPath(m_command.program); // ld may be a link to lld
            linker = linkerNamed(programName(m_command.program), linkerNamed(programName(real.value_or("")), linker));
        }
        for (const auto& argument : m_command.arguments)
            if (argument.words[0].starts_with("-fuse-ld=") || argument.words[0].starts_with("--ld-path="))
                linker = linkerNamed(fileName(argument.words[0]), linker);
        for (const auto& [meaning, words, value, dialect, mistyped, language] : m_command.arguments) {
            const auto target = words[0].contains("-target") ? words.back() : std::string();
            if (dialect == Dialect::Msvc || target.contains("windows-msvc"))
                linker = Linker::Msvc;
            else if (dialect == Dialect::Apple || target.contains("-apple-") || meaning == Meaning::ForceLoad
                     || meaning == Meaning::AllLoad || meaning == Meaning::Framework
                     || meaning == Meaning::Architecture)
                linker = Linker::Apple;
        }
    }

    const Source& m_source;
    LinkCommand m_command;
    std::optional<Error> m_error;
    int m_responseFiles = 0;
};

std::unexpected<Error> notALink(std::string_view why)
{
    return fail(Error::Kind::Invalid, fmt::format("this is not a link command: {}", why));
}

Result<LinkCommand> parseWords(const Source& source, const Strings& words, const std::string& directory)
{
    if (words.empty())
        return notALink("it is empty");
    const auto kind = kindOf(words[0]);
    if (!kind)
        return notALink(words[0] + " is no compiler or linker that ldscope knows, such as g++, clang, ld or link.exe");
    auto command = Parser(source, words[0], *kind, directory).parse(std::span(words).subspan(1));
    if (!command)
        return command;
    using enum Meaning;
    if (const auto stop = std::ranges::find(command->arguments, NoLink, &Argument::meaning);
        stop != command->arguments.end())
        return notALink(stop->words[0] + " stops the compiler before it links");
    if (std::ranges::none_of(std::array{File, SourceFile, Library, ForceLoad, FileList},
                             [&](Meaning input) { return command->has(input); }))
        return notALink("it names no object, source file or library");
    return command;
}

// Build files chain commands: "cd build && c++ … && :". The last one that links is taken.
Result<LinkCommand> parseText(const Source& source, std::string_view text, std::string directory)
{
    static const RE2 windowsStart(R"((?i)^\s*(?:"[^"]*[\\/]|\S*[\\/])?(?:link|lld-link|cl|clang-cl)(?:\.exe)?"?\s)");
    const auto commands = splitCommands(text, RE2::PartialMatch(text, windowsStart) && !text.contains("\\\n"));
    if (!commands)
        return std::unexpected(commands.error());
    std::optional<Result<LinkCommand>> best;
    for (const auto& all : *commands) {
        const auto words = withoutPrefix(all);
        if (words.size() == 2 && words[0] == "cd") {
            directory = joinPath(directory, words[1]);
        } else if (!words.empty()) {
            auto parsed = parseWords(source, words, directory);
            if (parsed || !best || (!*best && kindOf(words[0])))
                best = std::move(parsed);
        }
    }
    return best.value_or(notALink("it is empty"));
}

} // namespace

bool LinkCommand::has(Meaning meaning) const
{
    return std::ranges::contains(arguments, meaning, &Argument::meaning);
}

std::string LinkCommand::valueOf(Meaning meaning) const
{
    const auto found = std::ranges::find(arguments.rbegin(), arguments.rend(), meaning, &Argument::meaning);
    return found == arguments.rend() ? std::string() : found->value;
}

Strings LinkCommand::wordsOf(const Argument& argument) const
{
    if (kind != Program::Compiler || argument.dialect == Dialect::Driver)
        return argument.words;
    if (!join(argument.words, "").contains(','))
        return {"-Wl," + join(argument.words, ",")};
    Strings all;
    for (const auto& word : argument.words)
        all.insert(all.end(), {"-Xlinker", word});
    return all;
}

Strings LinkCommand::words() const
{
    Strings all{program};
    for (const auto& argument : arguments)
        std::ranges::move(wordsOf(argument), std::back_inserter(all));
    return all;
}

std::string LinkCommand::hostPath(std::string_view path) const
{
    return joinPath(directory, isForWindowsShell() ? replaceAll(path, "\\", "/") : std::string(path));
}

Result<LinkCommand> parseLinkCommand(const Source& source, const Strings& given, const std::string& directory)
{
    if (given.size() != 1) {
        // A backslash that was pasted with a blank or a line break after it reaches here as part of a word.
        Strings words;
        for (const auto& word : given)
            if (const auto bare = trim(word.starts_with("\\\n") ? std::string_view(word).substr(2) : word);
                !bare.empty() && bare != "\\")
                words.emplace_back(bare);
        return parseWords(source, withoutPrefix(words), directory);
    }
    const auto path = joinPath(directory, given[0].substr(given[0].starts_with('@') ? 1 : 0));
    if (given[0].ends_with(".txt") && given[0].find_first_of(" \n") == std::string::npos && !source.isFile(path))
        return fail(Error::Kind::NotFound, given[0] + ": no such file");
    if (kindOf(given[0]) || !source.isFile(path))
        return parseText(source, given[0], directory);
    const auto text = source.readText(path);
    if (!text)
        return std::unexpected(text.error());
    const auto plain = decodeText(*text);
    if (!plain)
        return notALink(given[0] + " " + plain.error().message);
    // CMake runs FOLDER/CMakeFiles/TARGET.dir/link.txt in FOLDER.
    const auto cmake = path.rfind("/CMakeFiles/");
    auto command =
        parseText(source, *plain, cmake == std::string::npos ? directory : normalPath(path.substr(0, cmake + 1)));
    if (const auto folder = fileName(parentPath(path)); command && folder.ends_with(".dir"))
        command->cmakeTarget = folder.substr(0, folder.size() - 4);
    return command;
}

Result<LinkCommand> parseLinkerWords(const Source& source, const Strings& words, const std::string& directory)
{
    const auto kind = kindOf(words.at(0)) == Program::MsvcLinker ? Program::MsvcLinker : Program::Linker;
    return Parser(source, words[0], kind, directory).parse(std::span(words).subspan(1));
}

std::string_view nameOf(Linker linker)
{
    static constexpr std::array names{"GNU ld", "lld", "Apple's ld", "link.exe"};
    return names.at(std::to_underlying(linker));
}

} // namespace ldscope::linking
