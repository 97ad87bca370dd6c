#pragma once

#include "core/link/replay.h"

#include <algorithm>

// This layer answers one question about a static link: which members of the archives does the linker take, and why?
// A linker takes a member only to define a symbol that something needs. A member whose only job is a static
// initializer, such as one that registers an operator, is needed by nothing and is dropped without a warning.
//
// No linker is run. The stages are:
//   command.h       the command's words become typed arguments, in the dialect of GNU, Apple or MSVC
//   inputs.h        the files are found and read, which gives a Plan: the steps in the order the linker takes them
//   symbol_graph.h  symbols and members are numbered, so that a plan can be replayed many times
//   replay.h        one plan is replayed by the rules of its linker
//   traces.h        for a name that the user needs, the members that probably register it
//   proposal.h      a changed command that keeps those members, checked by another replay
//   advice.h        all of it as findings
namespace ldscope::linking {

// A link command with its inputs read and the linker's choice replayed. Immutable, and shared by pointer.
struct Link {
    Link(SourcePtr tree, LinkCommand parsed, LinkInputs read, const Job& job);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    SourcePtr source;
    LinkCommand command;
    LinkInputs files;
    SymbolGraph graph;
    LinkOutcome outcome;
    std::vector<UnitId> copied;              // members with initializers that the command also names as objects
    std::vector<DroppedInitializer> dropped; // of the user's own archives, the cheapest first

    const Unit& unit(UnitId id) const { return graph.units()[id]; }
    // Archives opened by themselves: nothing is linked, so nothing counts as dropped.
    bool isListing() const { return command.program.empty(); }
    bool isCopiedAsObject(UnitId id) const { return std::ranges::binary_search(copied, id); }
    Result<std::string> bytesOf(UnitId id) const;
    // The members with initializers that a replay leaves out, and that the command does not name as objects either.
    std::vector<UnitId> initializersDroppedBy(const LinkOutcome& replayed) const;
    // Every member of the user's archives, and those that the link takes from the compiler's.
    std::vector<UnitId> members() const;
    std::vector<UnitId> membersNamed(std::string_view name) const; // "bar.o" or "libfoo.a(bar.o)"
    std::uint64_t costOf(UnitId id) const;                         // in bytes; zero unless it is in `dropped`

    std::string reason(UnitId id) const;        // "main.o needs foo()", or why it was dropped
    std::vector<UnitId> chain(UnitId id) const; // from a file that the command names, down to this one
};
using LinkPtr = std::shared_ptr<const Link>;

// Runs the command's compiler if `mayRunCompiler`, and nothing else.
Result<LinkPtr> replayLink(SourcePtr source, LinkCommand command, bool mayRunCompiler, const Job& job = {});
Result<LinkPtr> listArchives(SourcePtr source, const Strings& paths, const std::string& directory, const Job& job = {});
bool namesOnlyArchives(const Source& source, const Strings& words, const std::string& directory);

// Bytes of code and data in the linked objects and members, before the linker merges or collects any.
struct Sizes {
    std::uint64_t linked = 0;
    std::uint64_t proposed = 0;
    std::uint64_t whole = 0; // with every archive of the user's taken whole
};
Sizes sizesOf(const Link& link, const LinkOutcome& proposed);
// A compiler names a file's initializer after that file or its first symbol: "keyed to foo()".
std::string readableInitializer(std::string_view name);

struct ArchiveTotal {
    const Input* input;
    std::size_t linkedMembers;
    Sizes sizes;
};
// The user's archives, and those of the compiler's that add anything. The largest as proposed comes first.
std::vector<ArchiveTotal> archiveTotals(const Link& link, const LinkOutcome& proposed);

} // namespace ldscope::linking
