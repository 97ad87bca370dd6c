#include "app/cli/base/terminal.h"
#include "app/cli/commands/commands.h"

#include <fmt/format.h>

namespace ldscope::cli {
namespace {

// The real commands, and the word that opens the explorer.
std::vector<Command> firstWords()
{
    auto commands = allCommands();
    commands.push_back({"gui", "Open the explorer"});
    return commands;
}

Strings spellings(const Parameter& parameter)
{
    Strings names;
    for (const auto name : split(parameter.names, ','))
        if (name.starts_with('-'))
            names.emplace_back(name);
    return names;
}

// Where this offers nothing, `-o default` lets bash offer files.
std::string bashScript()
{
    Strings names;
    std::string cases;
    for (const auto& command : firstWords()) {
        names.push_back(command.name);
        Strings options{"--help"};
        for (const auto& parameter : command.parameters)
            for (auto& name : spellings(parameter))
                options.push_back(std::move(name));
        cases += fmt::format("        {}) offered='{}' ;;\n", command.name, join(options, " "));
    }
    return fmt::format(R"(# shellcheck shell=bash
_ldscope() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} offered=
    if ((COMP_CWORD == 1)); then
        offered='{} --help --version'
    elif [[ $word == -* && " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]]; then
        case ${{COMP_WORDS[1]}} in
{}        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}}
complete -o default -F _ldscope ldscope
)",
                       join(names, " "), cases);
}

std::string zshOption(const Parameter& parameter, const std::string& name)
{
    const auto help = replaceAll(replaceAll(replaceAll(parameter.help, "\\", "\\\\"), "[", "\\["), "]", "\\]");
    auto spec = fmt::format("{}{}[{}]", parameter.kind == Parameter::Kind::Values ? "*" : "", name, help);
    if (parameter.kind != Parameter::Kind::Flag)
        spec += fmt::format(":{}:_files", replaceAll(parameter.valueName, ":", "\\:"));
    return shellWord(spec);
}

std::string zshScript()
{
    std::string described;
    std::string cases;
    for (const auto& command : firstWords()) {
        described += fmt::format("    {}\n", shellWord(command.name + ':' + command.summary));
        cases += fmt::format("{}) _arguments -S '--help[Show the options and examples]' \\\n", command.name);
        for (const auto& parameter : command.parameters)
            for (const auto& name : spellings(parameter))
                cases += fmt::format("    {} \\\n", zshOption(parameter, name));
        cases += "    '*:file:_files' ;;\n";
    }
    return fmt::format(R"(#compdef ldscope
local -a subcommands=(
{})
if ((CURRENT == 2)); then
    _describe command subcommands
    _files
    return
fi
shift words
((CURRENT--))
case $words[1] in
{}*) _files ;;
esac
)",
                       described, cases);
}

std::string fishWord(std::string_view text)
{
    return '\'' + replaceAll(replaceAll(text, "\\", "\\\\"), "'", "\\'") + '\'';
}

std::string fishScript()
{
    std::string script = "complete -c ldscope -l help -d 'Show the options and examples'\n";
    for (const auto& command : firstWords()) {
        script += fmt::format("complete -c ldscope -n __fish_use_subcommand -a {} -d {}\n", command.name,
                              fishWord(command.summary));
        for (const auto& parameter : command.parameters)
            for (const auto& name : spellings(parameter))
                script +=
                    fmt::format("complete -c ldscope -n '__fish_seen_subcommand_from {}' {}{} -d {}\n", command.name,
                                name.starts_with("--") ? "-l " + name.substr(2) : "-s " + name.substr(1),
                                parameter.kind == Parameter::Kind::Flag ? "" : " -r", fishWord(parameter.help));
    }
    return script;
}

Result<int> runCompletions(const Arguments& arguments, Terminal& terminal)
{
    const auto shell = arguments.value("SHELL");
    if (shell == "bash")
        terminal.raw(bashScript());
    else if (shell == "zsh")
        terminal.raw(zshScript());
    else if (shell == "fish")
        terminal.raw(fishScript());
    else
        return fail(Error::Kind::Invalid, fmt::format("there are completions for bash, zsh and fish, not {}", shell));
    return exitClean;
}

} // namespace

Command completionsCommand()
{
    return {"completions",
            "Print a shell's completions",
            "  source <(ldscope completions bash)\n"
            "  ldscope completions zsh > ~/.zfunc/_ldscope\n"
            "  ldscope completions fish > ~/.config/fish/completions/ldscope.fish",
            {{"SHELL", Parameter::Kind::Value, "", "bash, zsh or fish", true}},
            runCompletions};
}

} // namespace ldscope::cli
