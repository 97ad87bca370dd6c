#pragma once

#include "core/diagnosis/finding.h"
#include "core/environment/target.h"
#include "core/loader/load.h"

namespace ldscope {

enum class Role : std::uint8_t { Interpreter, Extension, Plugin, Library, Executable, Archive };
enum class Verdict : std::uint8_t { Loads, Fails, Unknown };

// How surely a binary gets loaded.
enum class Need : std::uint8_t {
    Unused,   // nothing that ldscope can see loads it
    Optional, // on request, or under a try or a condition
    Always,   // importing its package loads it
};

// A binary, and what became of it.
struct Judged {
    std::string path; // real and absolute
    BinaryPtr facts;
    bool inTarget = true; // false for a system library that the target reaches
    Role role = Role::Library;
    PackageId package = PackageId::None;
    std::string module; // "torch._C", for an extension
    Need need = Need::Unused;
    Verdict verdict = Verdict::Unknown;
    std::string reason;  // why it fails or is unknown
    std::string context; // "after import torch, which loads …": the process that it was judged in
    LoadPtr load;        // the load that the verdict comes from; null if there was none
    ObjectPtr object;    // this file in that load; null if the loader rejected it
};

// All that is known about a target. Immutable, and shared by pointer.
struct Analysis {
    Request request;
    Target target;
    Environment environment;
    std::vector<Judged> binaries;  // by BinaryId: the target's own, sorted by path, then those it reaches
    std::vector<Finding> findings; // worst first
    // Things worth knowing that are no finding, such as the CUDA inventory: a title and its lines.
    std::vector<std::pair<std::string, Strings>> inventory;

    const Judged& binary(BinaryId id) const { return binaries.at(static_cast<std::size_t>(id)); }
    std::vector<BinaryId> ids() const;
    std::string display(std::string_view path) const; // relative to the root when inside it
    std::string display(BinaryId id) const;
    std::string_view packageName(BinaryId id) const; // empty when nothing owns it
    BinaryId find(std::string_view path) const;      // displayed or absolute, through any links
    // By path, module name, file name, soname or the end of a path. More than one if ambiguous.
    std::vector<BinaryId> match(std::string_view name) const;
};
using AnalysisPtr = std::shared_ptr<const Analysis>;

Result<AnalysisPtr> analyze(const Request& request, const Job& job = {});
// On a tree that is already open, or was changed in memory. `request` supplies --env, --import and `hidden`.
Result<AnalysisPtr> analyze(Target target, const Request& request, const Job& job = {});

std::string_view nameOf(Role role);
std::string_view nameOf(Verdict verdict);

} // namespace ldscope
