#pragma once

#include "core/analysis/analysis.h"

// How a broken target differs from a good one, and which of the differences matter. compare() goes in the stages of
// stages.h:
//
//   1. Pair the packages and the files of the two sides, even where paths, versions and hashes differ.
//   2. Find what differs in each pair, and in what holds for a whole side.
//   3. Pick the differences that break nothing, but make other code run.
//   4. Follow each new finding back to the differences that explain it, and rank them.
//
// repair.h then proves suspects, by taking them back in memory and analysing the broken side again.
//
// A pair is named by its index in Comparison::packages, files or properties. All text is plain and unescaped.
namespace ldscope {

enum class Change : std::uint8_t { Same, Added, Removed, Changed };
inline constexpr std::size_t noPair = SIZE_MAX;

Change changeOf(bool onGoodSide, bool onBrokenSide, bool isSame);
Change changeOf(std::string_view good, std::string_view broken); // a value is empty where that side has none

// Something that can differ between the sides.
struct Subject {
    enum class Kind : std::uint8_t { Package, Library, Variable, Interpreter, Platform, Runtime };
    Kind kind = Kind::Package;
    std::size_t index = 0; // into Comparison::packages, files, or else properties
    auto operator<=>(const Subject&) const = default;
};

// Something that holds for a whole side, such as its Python version. A value is empty where that side has none.
struct PropertyPair {
    Subject::Kind kind = Subject::Kind::Variable;
    std::string name;
    std::string good;
    std::string broken;
    Change change = Change::Same;
    bool onlyGrew = false; // of a runtime: the good side's copies are all still loaded
};

struct PackagePair {
    std::string name;
    const Package* good = nullptr; // null where that side lacks it
    const Package* broken = nullptr;
    Change change = Change::Same;
    bool onlyFilesDiffer = false;   // the same release, by its metadata
    std::vector<std::size_t> files; // into Comparison::files
};

// A dependency that both sides have, and that ends at another copy, or at none on one side.
struct Reroute {
    const Edge* good = nullptr;
    const Edge* broken = nullptr;
};

// An import that both sides have, and that another file provides, or none on one side.
struct Rebinding {
    std::string_view symbol;
    BinaryId good = BinaryId::None;
    BinaryId broken = BinaryId::None;
};

struct FilePair {
    BinaryId good = BinaryId::None;
    BinaryId broken = BinaryId::None;
    std::string path; // as the broken side shows it, if that has it
    std::size_t package = noPair;
    Change change = Change::Same; // of the file itself
    bool moved = false;           // in another folder, or a library of another name in the same role
    bool verdictDiffers = false;
    Strings differences; // "needs libz.so.1 now"
    std::size_t exportsAdded = 0;
    std::size_t exportsRemoved = 0;
    std::vector<Reroute> reroutes;
    std::vector<Rebinding> rebindings;

    bool differs() const
    {
        return change != Change::Same || verdictDiffers || !reroutes.empty() || !rebindings.empty();
    }
};

// A change that breaks nothing, but can alter results or speed.
struct SilentChange {
    enum class Kind : std::uint8_t { Runtime, Copy, Binding };
    Kind kind = Kind::Copy;
    std::string summary;
    std::vector<std::size_t> files; // those that it affects, into Comparison::files
    Strings symbols;
};

// A change that explains a new finding.
struct Suspect {
    Subject subject;
    Subject remedy; // what to take back; a library that a variable brought in goes with the variable
    std::string name;
    std::string good; // the two versions; empty where it is absent
    std::string broken;
    Strings chain;                     // clauses, each of which follows from the one before
    std::vector<std::size_t> findings; // into Comparison::newFindings, the one that the chain ends in first
    std::size_t file = noPair;         // the file that the chain passes through
    bool confirmed = false;            // it is part of a repair that worked in simulation

    std::string reason() const; // the chain as one sentence
};

// The fewest changes that were found to take the broken side back to working.
struct Repair {
    enum class Status : std::uint8_t { NotTried, Works, Unproven }; // none is tried unless there are new errors
    Status status = Status::NotTried;
    Strings steps;
    Strings commands; // for those steps that a command can carry out
    std::string note; // what the simulation showed, or why there was none
};

struct Comparison {
    AnalysisPtr good;
    AnalysisPtr broken;
    std::vector<Finding> newFindings;
    std::vector<Finding> fixedFindings;
    std::vector<Suspect> suspects; // most likely first
    Repair repair;
    std::vector<SilentChange> silentChanges;
    // These three hold what is equal too.
    std::vector<PropertyPair> properties;
    std::vector<PackagePair> packages; // by name
    std::vector<FilePair> files;
    std::unordered_map<BinaryId, std::size_t> pairOfGood; // into `files`; BinaryId::None has noPair
    std::unordered_map<BinaryId, std::size_t> pairOfBroken;

    std::size_t goodPair(BinaryId id) const { return pairOfGood.at(id); }
    std::size_t brokenPair(BinaryId id) const { return pairOfBroken.at(id); }
    std::size_t packagePair(const Package* package) const; // of either side; noPair if it is in none
    Strings pathsOf(const std::vector<std::size_t>& pairs) const;
    bool hasNewErrors() const { return countOf(newFindings, Severity::Error) > 0; }
    bool hasDifferences() const;
};
using ComparisonPtr = std::shared_ptr<const Comparison>;

// All but the repair, which takes simulations: see repair.h.
Result<Comparison> compare(AnalysisPtr good, AnalysisPtr broken, const Job& job = {});
// Analyses the two sides at once. An error says which side it is about.
Result<std::pair<AnalysisPtr, AnalysisPtr>> analyzeBoth(const Request& good, const Request& broken,
                                                        const Job& job = {});

// For each edge of `broken`, the edge of `good` that asks for the same library, or null.
std::vector<const Edge*> pairEdges(const LoadedObject& good, const LoadedObject& broken);
const Package* ownerOf(const Analysis& side, BinaryId file); // null if there is no such file, or nothing owns it

std::string_view nameOf(Change change);
std::string_view nameOf(Subject::Kind kind);
std::string_view nameOf(SilentChange::Kind kind);

} // namespace ldscope
