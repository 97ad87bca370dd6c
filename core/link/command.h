#pragma once

#include "core/link/options.h"
#include "core/source/source.h"

namespace ldscope::linking {

enum class Program : std::uint8_t { Compiler, Linker, MsvcCompiler, MsvcLinker };
// The linkers that choose members by different rules. gold counts as GNU, and mold as lld.
enum class Linker : std::uint8_t { Gnu, Lld, Apple, Msvc };

// A link command with its response files read, its patterns expanded and its typos corrected.
struct LinkCommand {
    std::string directory; // where it runs
    std::string program;
    Program kind = Program::Compiler;
    Linker linker = Linker::Gnu;
    std::vector<Argument> arguments;
    std::string cmakeTarget; // when the command came from its link.txt

    bool isForWindowsShell() const { return kind == Program::MsvcCompiler || kind == Program::MsvcLinker; }
    bool has(Meaning meaning) const;
    std::string valueOf(Meaning meaning) const;      // of the last such argument, or empty
    Strings wordsOf(const Argument& argument) const; // with -Wl, where the program needs it
    Strings words() const;
    std::string hostPath(std::string_view path) const;
};

// `given` is the words of a command, or one word: a whole pasted command, or the path of a file that holds one.
Result<LinkCommand> parseLinkCommand(const Source& source, const Strings& given, const std::string& directory);
// A linker's own command line, as a compiler prints it.
Result<LinkCommand> parseLinkerWords(const Source& source, const Strings& words, const std::string& directory);
std::string_view nameOf(Linker linker);

} // namespace ldscope::linking
