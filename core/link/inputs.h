#pragma once

#include "core/binary/archive.h"
#include "core/link/command.h"

namespace ldscope::linking {

inline constexpr std::uint32_t none = UINT32_MAX;

// A file of the link, read once however often it is named.
struct Input {
    enum class Kind : std::uint8_t { Object, Archive, Shared };
    Kind kind = Kind::Object;
    std::string path;      // as the linker would print it
    bool implicit = false; // added by the compiler
    Archive contents;      // anything but an archive is its own single member
};

// One thing that the linker does, in the order of the command.
struct LinkStep {
    enum class Kind : std::uint8_t { Load, GroupStart, GroupEnd, LoadMember };
    Kind kind = Kind::Load;
    std::uint32_t input = none;
    std::uint32_t argument = none; // of the user's command; none for what the compiler adds
    bool whole = false;
    bool asNeeded = false;
    std::uint32_t unit = none; // for LoadMember: a member that is linked as an object of its own
};

// A symbol that the link needs before any file asks for it.
struct Root {
    std::string symbol;
    std::string option; // "-u"
};

// The order in which the linker meets its inputs.
struct Plan {
    Linker linker = Linker::Gnu;
    std::vector<LinkStep> steps;
    std::vector<Root> roots;
};

struct LinkInputs {
    std::vector<Input> inputs;
    Plan plan;
    Strings wrapped;      // --wrap
    Strings defined;      // by --defsym or a script
    bool complete = true; // everything that could define a symbol has been read
    bool allowsUndefined = false;
    bool allowsMultiple = false;
    bool collectsGarbage = false;
    bool leavesWholeOpen = false; // replayed as if it were closed after the last argument
    Strings notes;                // what could not be known, a sentence each
};

// Finds and reads what the command links. Without `mayRunCompiler` nothing is run, and a source file is an error.
Result<LinkInputs> readInputs(const Source& source, const LinkCommand& command, bool mayRunCompiler, const Job& job);

} // namespace ldscope::linking
