#pragma once

#include "core/analysis/analysis.h"

// The reverse of what a load records: who uses a file, and which findings name it.
namespace ldscope {

// A file that needs another, by name or by its symbols alone.
struct Dependent {
    BinaryId file = BinaryId::None;
    const Edge* edge = nullptr; // null if it only takes symbols, as an extension does from the interpreter
    std::size_t symbols = 0;
};

// Who uses a file, each in the load that gave its verdict. It points into the analysis.
struct Usage {
    std::vector<Dependent> dependents;
    std::unordered_map<std::uint32_t, std::vector<BinaryId>> importers; // by index into the file's exports
};

Usage usageOf(const Analysis& analysis, BinaryId file);

// Indices into Analysis::findings: those that name the file, or the package.
std::vector<std::size_t> findingsAbout(const Analysis& analysis, BinaryId file);
std::vector<std::size_t> findingsAbout(const Analysis& analysis, PackageId package);

} // namespace ldscope
