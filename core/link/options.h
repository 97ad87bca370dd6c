#pragma once

#include "core/base/text.h"

#include <span>

namespace ldscope::linking {

enum class Dialect : std::uint8_t { Driver, Gnu, Apple, Msvc }; // Driver: gcc and clang

// What an argument does to a link. resources/facts/link_options.tsv uses these names.
// clang-format off
#define LDSCOPE_MEANINGS(X) \
    X(Other) \
    /* Inputs. A Framework is a library of the operating system, which may well be absent here. */ \
    X(File) X(SourceFile) X(Library) X(Framework) X(FileList) X(Script) \
    X(SearchPath) X(Sysroot) X(Output) X(Architecture) \
    /* How inputs are taken, from Whole to PopState. ForceLoad takes the archive in its value whole. */ \
    X(Whole) X(NoWhole) X(ForceLoad) X(AllLoad) X(GroupStart) X(GroupEnd) X(LibStart) X(LibEnd) \
    X(Static) X(Dynamic) X(AsNeeded) X(NoAsNeeded) X(PushState) X(PopState) \
    /* Symbols, and what the linker tolerates. Keyword is -z. */ \
    X(Undefined) X(Entry) X(Wrap) X(Define) X(Keyword) \
    X(CollectGarbage) X(AllowMultiple) X(AllowUndefined) X(NoUndefined) \
    /* For the compiler. A SideEffect makes it write other files or run other programs. */ \
    X(Language) X(NoLink) X(SideEffect)
// clang-format on

#define LDSCOPE_ENUMERATOR(name) name,
enum class Meaning : std::uint8_t { LDSCOPE_MEANINGS(LDSCOPE_ENUMERATOR) };
#undef LDSCOPE_ENUMERATOR

// One option with its values, or one file.
struct Argument {
    Meaning meaning = Meaning::Other;
    Strings words; // without -Wl,
    std::string value;
    Dialect dialect = Dialect::Driver; // any other is meant for the linker
    std::string mistyped;              // what the user wrote, where `words` hold the correction
    std::string language;              // of a source file, from -x
};

// Each takes one argument from the front of `words`, which must not be empty.
Argument takeDriverArgument(std::span<const std::string>& words);
Argument takeLinkerArgument(std::span<const std::string>& words, bool msvc);

// The inputs that a GNU linker script names, as the options that would do the same: INPUT, GROUP, AS_NEEDED,
// SEARCH_DIR, EXTERN, ENTRY and assignments. Nothing when the text is no such script.
std::optional<std::vector<Argument>> parseLinkerScript(std::string_view text);

} // namespace ldscope::linking
