#include "core/image/start/start.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/layout.h"
#include "core/environment/live/usual_environment.h"
#include "core/image/start/shell_script.h"
#include "core/source/open_following.h"

#include <algorithm>

namespace ldscope::images {
namespace {

using Words = std::span<const std::string>;

constexpr std::uint64_t longestScript = 64U << 10U;
constexpr int deepest = 12; // of programs that start one another
constexpr std::string_view defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

bool isNamed(std::string_view program, std::initializer_list<std::string_view> names)
{
    return std::ranges::contains(names, fileName(program));
}

// A runtime takes it from /etc/passwd, unless the image sets it.
std::string homeOf(const Source& files, std::string_view user)
{
    user = user.empty() ? "0" : user.substr(0, user.find(':'));
    const auto accounts = files.readText("/etc/passwd").value_or("");
    for (const auto line : lines(accounts))
        if (const auto fields = split(line, ':'); fields.size() > 5 && (fields[0] == user || fields[2] == user))
            return std::string(fields[5]);
    return "/";
}

class CommandFollower {
public:
    CommandFollower(const Source& files, const Manifest& image, const std::vector<ImagePython>& pythons)
        : m_files(files)
        , m_pythons(pythons)
        , m_start{.variables = image.variables, .workingDirectory = image.workingDirectory}
    {
        m_start.variables.try_emplace("HOME", homeOf(files, image.user));
    }

    Start follow(const Strings& command) &&
    {
        if (!command.empty())
            m_start.program = find(command.front());
        m_start.python = firstPythonIn(command, 0);
        for (const auto* name : {"python", "python3"}) {
            if (m_start.python.empty()) {
                m_start.python = asPython(find(name));
                m_start.choice = m_wasActivated ? Image::Choice::Started : Image::Choice::OnPath;
            }
        }
        if (m_start.python.empty() && !m_pythons.empty()) {
            m_start.python = m_pythons.front().path;
            m_start.choice = Image::Choice::FirstFound;
        }
        return std::move(m_start);
    }

private:
    std::string find(std::string_view name) const
    {
        return findProgram(m_files, name, m_start.variables, m_start.workingDirectory);
    }

    std::string asPython(const std::string& program) const
    {
        if (!isPythonProgramName(fileName(program)))
            return {};
        auto python = pythonBehindShim(m_files, program, m_start.workingDirectory, m_start.variables);
        return !python.empty() && layoutOfProgram(m_files, python) ? python : "";
    }

    // The words of a wrapper: its own options come first, and some later word is the program.
    std::string firstPythonIn(Words words, int depth)
    {
        for (; !words.empty() && m_stepsLeft > 0; words = words.subspan(1))
            if (!assign(words.front()))
                if (auto python = pythonOf(words, depth); !python.empty())
                    return python;
        return {};
    }

    std::string pythonOf(Words words, int depth)
    {
        const auto& name = words.front();
        const auto arguments = words.subspan(1);
        if (depth > deepest || --m_stepsLeft < 0)
            return {};
        if (isNamed(name,
                    {"exec", "env", "tini", "dumb-init", "catatonit", "gosu", "su-exec", "setpriv", "sudo", "nice",
                     "nohup", "timeout", "stdbuf", "xvfb-run"}))
            return firstPythonIn(arguments, depth + 1);
        if (!arguments.empty() && arguments.front() == "run" && enterEnvironment(name, arguments))
            return firstPythonIn(arguments.subspan(1), depth + 1);
        const auto program = find(name);
        if (auto python = asPython(program); program.empty() || !python.empty())
            return python;
        if (isNamed(program, {"sh", "bash", "dash", "ash", "zsh"}))
            return pythonOfShell(arguments, depth);
        const auto head = headOf(program, 256);
        if (!head.starts_with("#!"))
            return {};
        Strings command;
        for (const auto word : split(trim(lines(head).front().substr(2)), ' '))
            if (!word.empty())
                command.emplace_back(word);
        command.push_back(program);
        command.insert(command.end(), arguments.begin(), arguments.end());
        return pythonOf(command, depth + 1);
    }

    std::string headOf(const std::string& path, std::uint64_t length) const
    {
        return openFollowing(m_files, joinPath(m_start.workingDirectory, path))
            .and_then([&](const auto& file) { return file->readUpTo(length); })
            .value_or("");
    }

    std::string pythonOfShell(Words arguments, int depth)
    {
        bool isText = false;
        for (; !arguments.empty() && (arguments.front().starts_with('-') || arguments.front() == "pipefail");
             arguments = arguments.subspan(1))
            isText = isText || matchesGlob("-c*", arguments.front()) || matchesGlob("-[a-z]*c", arguments.front());
        if (arguments.empty())
            return {};
        const auto rest = arguments.subspan(std::min<std::size_t>(arguments.size(), isText ? 2 : 1));
        auto last = runScript(isText ? arguments.front() : headOf(arguments.front(), longestScript), rest, depth);
        if (last)
            m_start = *std::move(last);
        return std::exchange(m_start.python, {});
    }

    // The Python that a script runs last is what it is for, and earlier commands prepare for that. Returns how that
    // Python starts, and leaves m_start as the script's own shell ends.
    std::optional<Start> runScript(std::string text, Words arguments, int depth)
    {
        ShellScript script(std::move(text), {arguments.begin(), arguments.end()});
        std::optional<Start> last;
        const bool wasCertain = m_isCertain;
        while (const auto command = m_stepsLeft-- > 0 ? script.next(m_start.variables) : std::nullopt) {
            m_isCertain = wasCertain && command->isCertain;
            auto shell = m_start;
            Words words = command->words;
            while (!words.empty() && assign(words.front()))
                words = words.subspan(1);
            for (const auto& [name, value] : m_start.variables)
                if (words.empty() && !m_exportsAll && isLoaderVariable(name) && !shell.variables.contains(name))
                    addUnique(m_unexported, name);
            if (words.empty() || runBuiltIn(words, depth))
                continue;
            for (const auto& name : m_unexported) {
                if (valueOr(m_start.variables, name) == valueOr(shell.variables, name)) {
                    m_start.variables.erase(name);
                    std::erase(m_start.set, name);
                }
            }
            m_start.python = pythonOf(words, depth + 1);
            const bool isEnd = !m_start.python.empty() && words.front() == "exec" && command->isCertain;
            if (!m_start.python.empty())
                last = std::move(m_start);
            m_start = std::move(shell); // a child cannot change its shell
            if (isEnd)
                break;
        }
        m_isCertain = wasCertain;
        return last;
    }

    // Whether the word is an assignment.
    bool assign(const std::string& word)
    {
        constexpr std::size_t mostVariables = 300;
        const auto equals = word.find('=');
        auto name = word.substr(0, equals);
        if (equals != std::string::npos && name.ends_with('+')) {
            name.pop_back();
            return isIdentifier(name)
                && assign(name + "=" + valueOr(m_start.variables, name) + word.substr(equals + 1));
        }
        if (equals == std::string::npos || !isIdentifier(name))
            return false;
        const bool isKnown = m_isCertain && !word.contains(unknownText);
        if (isLoaderVariable(name))
            addUnique(isKnown ? m_start.set : m_start.maybeSet, name);
        // The script's own variables carry the doubt on to where they are used.
        const bool isOwn = !isLoaderVariable(name) && name != "PATH" && name != "HOME";
        if (isOwn ? m_start.variables.size() < mostVariables || m_start.variables.contains(name) : isKnown)
            m_start.variables[name] = isKnown ? word.substr(equals + 1) : std::string{unknownText};
        return true;
    }

    bool runBuiltIn(Words words, int depth)
    {
        const auto& name = words.front();
        const auto argument = words.size() > 1 ? joinPath(m_start.workingDirectory, words[1]) : "";
        if (name == "export" || (name == "declare" && std::ranges::contains(words, "-x"))) {
            for (const auto& word : words.subspan(1)) {
                std::erase(m_unexported, word.substr(0, word.find_first_of("+=")));
                // It got its value in a way that was not followed, such as ${NAME:=value}.
                if (!assign(word) && isLoaderVariable(word) && !m_start.variables.contains(word))
                    addUnique(m_start.maybeSet, word);
            }
        } else if (name == "unset") {
            for (const auto& word : words.subspan(1))
                assign(word + "=");
        } else if (name == "set") {
            const auto exportsAll = [](const std::string& word) {
                return word == "allexport" || (word.starts_with('-') && !word.starts_with("--") && word.contains('a'));
            };
            m_exportsAll = m_exportsAll || std::ranges::any_of(words.subspan(1), exportsAll);
        } else if (name == "cd") {
            if (m_isCertain && m_files.isDirectory(argument))
                m_start.workingDirectory = normalPath(argument);
        } else if ((name == "." || name == "source") && fileName(argument) == "activate") {
            activate(words.size() > 2 ? condaPrefixNamed(words[2]) : std::string(parentPath(parentPath(argument))));
        } else if (name == "." || name == "source") {
            if (depth < deepest)
                runScript(headOf(argument, longestScript), {}, depth + 1);
        } else if (isNamed(name, {"conda", "mamba", "micromamba"}) && words.size() > 2 && words[1] == "activate") {
            activate(condaPrefixNamed(words[2]));
        } else {
            return false;
        }
        return true;
    }

    std::string prefixWhere(const std::function<bool(std::string_view)>& fits) const
    {
        for (const auto& python : m_pythons)
            if (const auto prefix = parentPath(parentPath(python.path)); fits(prefix))
                return std::string(prefix);
        return {};
    }

    std::string condaPrefixNamed(const std::string& name) const
    {
        if (name.contains('/'))
            return joinPath(m_start.workingDirectory, name);
        return prefixWhere([&](std::string_view prefix) {
            return name == "base" ? !prefix.contains("/envs/") && m_files.isDirectory(joinPath(prefix, "conda-meta"))
                                  : prefix.ends_with("/envs/" + name);
        });
    }

    // `TOOL run …`. Returns whether it is a tool that has an environment of its own.
    bool enterEnvironment(const std::string& tool, Words arguments)
    {
        const auto& folder = m_start.workingDirectory;
        if (isNamed(tool, {"conda", "mamba", "micromamba"})) {
            const auto option = std::ranges::find_if(
                arguments, [](const std::string& word) { return isNamed(word, {"-n", "--name", "-p", "--prefix"}); });
            if (arguments.end() - option > 1)
                activate(condaPrefixNamed(*std::next(option)));
        } else if (isNamed(tool, {"uv", "poetry", "pdm", "pipenv"})) {
            if (!activate(joinPath(folder, valueOr(m_start.variables, "UV_PROJECT_ENVIRONMENT", ".venv"))))
                activate(prefixWhere([](std::string_view prefix) { return prefix.contains("/virtualenvs/"); }));
        } else if (isNamed(tool, {"pixi"})) {
            activate(joinPath(folder, ".pixi/envs/default"));
        } else {
            return false;
        }
        return true;
    }

    bool activate(const std::string& prefix)
    {
        if (prefix.empty() || !m_files.isFile(prefix + "/bin/python"))
            return false;
        const auto rest = valueOr(m_start.variables, "PATH", defaultPath);
        m_start.variables["PATH"] = normalPath(prefix) + "/bin:" + rest;
        m_wasActivated = true;
        return true;
    }

    const Source& m_files;
    const std::vector<ImagePython>& m_pythons;
    Start m_start;
    Strings m_unexported; // loader variables that the shell has, and does not pass on
    bool m_exportsAll = false;
    int m_stepsLeft = 2000;
    bool m_isCertain = true; // that the present command runs
    bool m_wasActivated = false;
};

} // namespace

std::string findProgram(const Source& files, std::string_view name, const Variables& variables,
                        const std::string& workingDirectory)
{
    const auto path = name.contains('/') ? "." : valueOr(variables, "PATH", defaultPath);
    for (const auto folder : split(path, ':')) {
        const auto program = joinPath(joinPath(workingDirectory, folder), name);
        // The file's own link stays: where a venv's python lies is what makes it that venv's.
        if (!name.empty() && files.isFile(program))
            return joinPath(files.realPath(parentPath(program)).value_or("/"), fileName(program));
    }
    return {};
}

Start followCommand(const Source& files, const Manifest& image, const std::vector<ImagePython>& pythons)
{
    return CommandFollower(files, image, pythons).follow(image.command);
}

} // namespace ldscope::images
