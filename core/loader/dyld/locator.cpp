#include "core/loader/dyld/locator.h"

#include "core/base/paths.h"
#include "core/loader/dyld/messages.h"
#include "core/loader/dyld/shared_cache.h"

#include <algorithm>

namespace ldscope::dyld {

Locator::Locator(Catalog& catalog)
    : m_catalog(&catalog)
    , m_listings(std::make_shared<StringMap<StringMap<std::string>>>())
{
}

Edge Locator::locate(const std::string& name, const Asker& asker, Images images) const
{
    Edge edge{.name = name};
    if ((name.starts_with("@rpath/") || (name.starts_with('/') && !asker.isDlopen)) && reuse(edge, name, images))
        return edge;
    if (asker.isDlopen && !name.contains('/') && reuse(edge, "@rpath/" + name, images))
        return edge;
    for (auto& candidate : pathsToTry(*m_catalog, name, asker)) {
        if (reuse(edge, candidate.path, images))
            break;
        if (!tryCache(candidate))
            tryFile(candidate, asker.isDlopen);
        if (edge.add(std::move(candidate)))
            break;
    }
    return edge;
}

// A loaded image answers to its path and to its install name, wherever it came from.
bool Locator::reuse(Edge& edge, const std::string& name, Images images) const
{
    const auto found = std::ranges::find_if(images, [&](const LoadedObject* image) {
        return image->openedAs == name || m_catalog->binary(image->binary).soname == name;
    });
    return found != images.end() && !name.empty() && edge.add(Candidate::reusing(**found));
}

bool Locator::tryCache(Candidate& candidate) const
{
    if (!isInSystemFolder(candidate.path))
        return false;
    // Before macOS 11 the libraries were files too.
    const auto file = m_catalog->probe(candidate.path).binary;
    if (file != BinaryId::None && m_catalog->binary(file).format == Format::MachO)
        return false;
    const auto path = normalPath(candidate.path);
    auto stub = m_catalog->probe(stubPathOf(path)).binary;
    if (stub != BinaryId::None) {
        const auto& facts = m_catalog->binary(stub);
        if (!facts.machO.isStub || facts.defect != Defect::None
            || facts.machine != m_catalog->environment().platform.machine)
            stub = BinaryId::None;
    }
    // An install name in a system folder was copied from some SDK. A path that a search made up proves nothing.
    if (stub == BinaryId::None && candidate.rule != SearchRule::Path && !isKnownSystemLibrary(path))
        return false;
    candidate = {path, SearchRule::SharedCache, Candidate::Outcome::Chosen, candidate.ruleFrom, stub};
    return true;
}

void Locator::tryFile(Candidate& candidate, bool isDlopen) const
{
    using Kind = Catalog::Probe::Kind;
    auto probe = m_catalog->probe(candidate.path);
    if (probe.kind == Kind::Absent)
        probe = probeIgnoringCase(candidate.path);
    if (probe.kind == Kind::Absent || probe.kind == Kind::Loop)
        return;
    candidate.binary = probe.binary;
    if (probe.kind == Kind::File)
        candidate.apply(checkFile(*m_catalog, candidate, isDlopen), Candidate::Outcome::Skipped);
    else
        candidate.apply({probe.kind == Kind::Directory ? Refusal::Directory : Refusal::SpecialFile, "not a file"},
                        Candidate::Outcome::Skipped);
}

// A Mac's disk ignores case, and the one that holds the target may not.
Catalog::Probe Locator::probeIgnoringCase(const std::string& path) const
{
    const auto& environment = m_catalog->environment();
    const auto folder = joinPath(environment.workingDirectory, parentPath(path));
    const auto [listing, isNew] = m_listings->try_emplace(folder);
    if (isNew)
        for (const auto& entry : environment.source->entries(folder))
            listing->second.emplace(lowercase(entry.name), entry.name);
    const auto found = listing->second.find(lowercase(fileName(path)));
    return found == listing->second.end() ? Catalog::Probe() : m_catalog->probe(joinPath(folder, found->second));
}

} // namespace ldscope::dyld
