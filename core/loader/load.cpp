#include "core/loader/load.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ldscope {
namespace {

struct RuleWords {
    std::string_view name;
    std::string_view meaning;
};

constexpr auto ruleWords = std::to_array<RuleWords>({
    {"already loaded", "The process holds a library of this name, so the loader does not search."},
    {"path", "The name is a path, which the loader opens without searching."},
    {"LD_PRELOAD", "Preloaded libraries come before all that the program asks for."},
    {"RPATH", "A search path stored in a binary. It also serves the libraries that this binary pulls in."},
    {"LD_LIBRARY_PATH", "Folders from the environment. glibc tries them after RPATH and before RUNPATH."},
    {"RUNPATH", "A search path stored in a binary. With glibc it serves only that binary's direct dependencies."},
    {"ld.so.cache", "The index of system libraries that ldconfig writes."},
    {"system folder", "A folder that the loader always searches, last."},
    {"DYLD_LIBRARY_PATH", "Folders from the environment, searched for the file name before the install name is tried."},
    {"DYLD_FRAMEWORK_PATH", "Folders from the environment, searched for a framework before its install name is tried."},
    {"fallback path", "Folders searched for the file name after the install name has failed."},
    {"@loader_path", "Relative to the folder of the binary that asks."},
    {"@executable_path", "Relative to the folder of the program."},
    {"shared cache", "macOS keeps its own libraries in one cache, with no file for each."},
    {"API set", "A name that Windows maps to one of its own DLLs, with no file of that name."},
    {"known DLL", "Windows always takes this DLL from its system folder."},
    {"module's folder", "The folder of the file that Python asked Windows to load."},
    {"program's folder", "The folder that holds the program, usually python.exe."},
    {"DLL directory", "A folder added by os.add_dll_directory, or by conda's Python."},
    {"PATH", "Folders from the environment. Python stopped searching them for DLLs in 3.8."},
    {"assumed", "A system library that the target's files cannot show. It is taken to be there."},
});
static_assert(ruleWords.size() == std::to_underlying(SearchRule::Assumed) + 1);

} // namespace

std::string_view nameOf(SearchRule rule)
{
    return ruleWords.at(std::to_underlying(rule)).name;
}

std::string_view meaningOf(SearchRule rule)
{
    return ruleWords.at(std::to_underlying(rule)).meaning;
}

std::string_view variableOf(SearchRule rule)
{
    using enum SearchRule;
    if (rule == DyldFallback)
        return "DYLD_FALLBACK_LIBRARY_PATH";
    constexpr std::array namedAfterVariable{Preload, LibraryPath, DyldLibraryPath, DyldFrameworkPath, PathVariable};
    return std::ranges::contains(namedAfterVariable, rule) ? nameOf(rule) : "";
}

Candidate Candidate::assumed(std::string name, SearchRule rule)
{
    return {.path = std::move(name), .rule = rule, .outcome = Outcome::Chosen};
}

Candidate Candidate::reusing(const LoadedObject& object)
{
    return {.path = object.openedAs,
            .rule = SearchRule::AlreadyLoaded,
            .outcome = Outcome::Chosen,
            .ruleFrom = object.loadedBy,
            .binary = object.binary};
}

void Candidate::apply(FileCheck check, Outcome ifRefused)
{
    outcome = check.refusal == Refusal::None ? Outcome::Chosen : ifRefused;
    refusal = check.refusal;
    reason = std::move(check.reason);
}

bool Edge::add(Candidate candidate)
{
    const auto outcome = candidate.outcome;
    if (outcome == Candidate::Outcome::Fatal) {
        state = State::Rejected;
    } else if (outcome == Candidate::Outcome::Chosen) {
        state = candidate.binary == BinaryId::None ? State::Assumed : State::Resolved;
        target = candidate.binary;
    }
    candidates.push_back(std::move(candidate));
    return outcome == Candidate::Outcome::Fatal || outcome == Candidate::Outcome::Chosen;
}

Refusal Edge::refusal() const
{
    if (state == State::Rejected)
        return candidates.back().refusal;
    // Of all that it skips, glibc mentions only a file of the other class.
    if (std::ranges::contains(candidates, Refusal::WrongClass, &Candidate::refusal))
        return Refusal::WrongClass;
    const auto skipped = std::ranges::find(candidates, Candidate::Outcome::Skipped, &Candidate::outcome);
    return skipped == candidates.end() ? Refusal::None : skipped->refusal;
}

bool Failure::sameAs(const Failure& other) const
{
    return kind == other.kind && requester == other.requester && file == other.file && name == other.name
        && version == other.version && refusal == other.refusal;
}

ObjectPtr Load::find(BinaryId binary) const
{
    for (const auto* objects : {&group, &before})
        for (const auto& object : *objects)
            if (object->binary == binary)
                return object;
    return nullptr;
}

} // namespace ldscope
