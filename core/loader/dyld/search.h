#pragma once

#include "core/loader/catalog.h"

#include <span>

namespace ldscope::dyld {

// Who asks for a library.
struct Asker {
    std::vector<BinaryId> chain; // the file that asks, those through which it is being loaded, then the program
    BinaryId program = BinaryId::None;
    bool isDlopen = false;
};

// Tries a name's paths against the loaded images, the shared cache and the files, as Loader::getLoader does.
class Locator {
public:
    using Images = std::span<const LoadedObject* const>;

    explicit Locator(Catalog& catalog);

    // The edge is Resolved, Assumed or Missing.
    Edge locate(const std::string& name, const Asker& asker, Images images) const;

private:
    bool reuse(Edge& edge, const std::string& name, Images images) const;
    bool tryCache(Candidate& candidate) const;
    void tryFile(Candidate& candidate, bool isDlopen) const;
    Catalog::Probe probeIgnoringCase(const std::string& path) const;

    Catalog* m_catalog;
    std::shared_ptr<StringMap<StringMap<std::string>>> m_listings; // by folder, then by lower-case name
};

// A DYLD_ variable's entries. Programs under System Integrity Protection never see them.
Strings variableList(const Catalog& catalog, BinaryId program, std::string_view name);

} // namespace ldscope::dyld
