#pragma once

#include "core/base/text.h"

#include <span>

namespace ldscope::linking {

enum class Dialect : std::uint8_t { Driver, Gnu, Apple, Msvc }; // Driver: gcc and clang

enum class Meaning : std::uint8_t {
    Other,
    File,
    SourceFile,
    Library,
    Framework, // a library of the operating system, which may well be absent here
    FileList,
    Script,
    SearchPath,
    Sysroot,
    Output,
    Architecture,
    Whole,
    NoWhole,
    ForceLoad, // the archive in its value, whole
    AllLoad,
    GroupStart,
    GroupEnd,
    LibStart,
    LibEnd,
    Static,
    Dynamic,
    AsNeeded,
    NoAsNeeded,
    PushState,
    PopState,
    Undefined,
    Entry,
    Wrap,
    Define,
    Keyword, // -z
    CollectGarbage,
    AllowMultiple,
    AllowUndefined,
    NoUndefined,
    Language,
    NoLink,
    SideEffect, // makes the compiler write other files or run other programs
};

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

} // namespace ldscope::linking
