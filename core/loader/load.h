#pragma once

#include "core/base/text.h"

#include <memory>

// What a simulated loader did, in the same terms for every platform.
namespace ldscope {

enum class BinaryId : std::uint32_t { None = UINT32_MAX };

// Why the loader looked where it did.
enum class SearchRule : std::uint8_t {
    AlreadyLoaded,
    Path, // the name is a path
    Preload,
    Rpath,
    LibraryPath, // LD_LIBRARY_PATH
    Runpath,
    Cache,
    SystemFolder,
    DyldLibraryPath,
    DyldFrameworkPath,
    DyldFallback,
    LoaderPath,
    ExecutablePath,
    SharedCache,
    ApiSet,
    KnownDll,
    ModuleFolder,
    ApplicationFolder,
    DllDirectory,
    PathVariable,
    Assumed, // a system library that the target's files cannot show
};
std::string_view nameOf(SearchRule rule);    // "RPATH"
std::string_view meaningOf(SearchRule rule); // a sentence for a learner

struct Candidate {
    enum class Outcome : std::uint8_t { Absent, Skipped, Fatal, Chosen };
    std::string path;
    SearchRule rule = SearchRule::Path;
    Outcome outcome = Outcome::Absent;
    BinaryId ruleFrom = BinaryId::None; // whose search path supplied it, or who loaded it earlier
    BinaryId binary = BinaryId::None;   // the file there, if any
    std::string reason;                 // why it was skipped or fatal
};

// One request for a library, and how it was answered.
struct Edge {
    enum class State : std::uint8_t {
        Resolved,
        Assumed,  // a system library, taken to be there
        Unknown,  // it may come from a dependency that was not supplied
        Optional, // absent, but weak or delay-loaded
        Missing,
        Rejected, // a candidate was fatal
    };
    std::string name;
    State state = State::Missing;
    BinaryId target = BinaryId::None;
    std::vector<Candidate> candidates; // in the order tried; the last one ended the search

    bool broken() const { return state == State::Missing || state == State::Rejected; }
};

struct Binding {
    enum class State : std::uint8_t {
        Bound,
        Assumed,  // to a system library or an interpreter that the target's files cannot show
        WeakNull, // absent and weak
        Deferred, // absent, but lazy: it fails only when called
        Unknown,  // a library that might provide it is missing or was not supplied
        Unresolved,
    };
    BinaryId provider = BinaryId::None;
    std::uint32_t exportIndex = 0; // into the provider's exports
    State state = State::Unresolved;
};

struct Failure {
    enum class Kind : std::uint8_t {
        LibraryMissing, // the search ended with nothing; `edge` shows what was skipped
        FileRejected,   // `file` was found and is no usable library for this process
        VersionMissing,
        SymbolMissing,
        ExecutableStack,
        Signature,
        StaticTls,
        InitMissing, // these two come from Python, not from the loader
        ForeignAbiTag,
    };
    Kind kind = Kind::LibraryMissing;
    BinaryId requester = BinaryId::None; // None when the opened file itself is at fault
    BinaryId file = BinaryId::None;      // the rejected file, or the library that should have provided
    std::string name;                    // the library or the symbol
    std::string version;
    std::string message; // as the loader would print it
    Edge edge;           // for LibraryMissing and FileRejected
};

// A file in a process.
struct LoadedObject {
    BinaryId binary = BinaryId::None;
    BinaryId loadedBy = BinaryId::None;
    std::string openedAs;
    std::vector<Edge> edges;       // one for each of Binary::dependencies, then any that forwarders add
    std::vector<Binding> bindings; // one for each of Binary::imports
    std::vector<Failure> failures; // its own
    bool fails = false;            // by its own failures or a dependency's
    std::string unknown;           // why the files cannot tell whether it loads
};
using ObjectPtr = std::shared_ptr<const LoadedObject>;

// One start of a program, or one dlopen. A real loader stops at the first failure; this lists them all.
struct Load {
    Edge request;
    std::vector<ObjectPtr> group;  // the opened file and all that it needs, in the loader's order
    std::vector<ObjectPtr> before; // what the process held already
    std::vector<BinaryId> scope;   // where symbols were looked up, in order
    std::vector<Failure> failures; // the first is the one that the loader prints
    std::string unknown;

    ObjectPtr find(BinaryId binary) const; // in `group`, else in `before`
};
using LoadPtr = std::shared_ptr<const Load>;

} // namespace ldscope
