#include "core/loader/dyld/search.h"

#include "core/base/paths.h"
#include "core/loader/dyld/messages.h"
#include "core/loader/dyld/shared_cache.h"
#include "core/loader/process_base.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace ldscope::dyld {
namespace {

// "Foo.framework/Versions/A/Foo" from a path that ends so; empty for a library that is no framework.
std::string_view frameworkPart(std::string_view path)
{
    const auto end = path.rfind(".framework/");
    if (end == std::string_view::npos)
        return {};
    const auto start = path.rfind('/', end) + 1;
    return path.substr(start, end - start) == fileName(path) ? path.substr(start) : std::string_view();
}

bool startsWithToken(std::string_view path, std::string_view token)
{
    return path.starts_with(token) && (path.size() == token.size() || path[token.size()] == '/');
}

// One search for a library. The order of paths follows Loader::forEachPath and PathOverrides::forEachPathVariant in
// dyld's source.
class Search {
public:
    Search(const Asker& asker, Images images, Catalog& catalog, Listings& listings)
        : m_asker(asker)
        , m_images(images)
        , m_catalog(catalog)
        , m_listings(listings)
    {
    }

    Edge run(const std::string& name) &&
    {
        m_edge.name = name;
        if (name.starts_with("@rpath/") || (name.starts_with('/') && !m_asker.isDlopen))
            reuse(name);
        else if (m_asker.isDlopen && !name.contains('/'))
            reuse("@rpath/" + name);
        if (!isOver())
            tryPaths(name);
        return std::move(m_edge);
    }

private:
    bool isOver() const { return m_edge.state != Edge::State::Missing; }

    void tryPaths(std::string_view name)
    {
        const auto framework = frameworkPart(name);
        const bool isFramework = !framework.empty();
        const auto leaf = isFramework ? framework : fileName(name);
        tryFolders(variable(isFramework ? "DYLD_FRAMEWORK_PATH" : "DYLD_LIBRARY_PATH"), leaf,
                   isFramework ? SearchRule::DyldFrameworkPath : SearchRule::DyldLibraryPath);

        if (name.starts_with("@rpath/"))
            tryRpaths(name.substr(7));
        else if (const auto path = expand(name, m_requester))
            tryPath(*path, ruleOf(name), name.starts_with('@') ? m_requester : BinaryId::None);
        if (m_asker.isDlopen && !name.contains('/')) {
            tryRpaths(name);
            tryPath(joinPath("/usr/lib", name), SearchRule::SystemFolder);
        }

        if (m_asker.isDlopen && name.contains('/') && !isFramework)
            return;
        auto fallbacks = variable(isFramework ? "DYLD_FALLBACK_FRAMEWORK_PATH" : "DYLD_FALLBACK_LIBRARY_PATH");
        if (fallbacks.empty() && getsDefaultFallbacks())
            fallbacks = isFramework ? Strings{"/Library/Frameworks", "/System/Library/Frameworks"}
                                    : Strings{"/usr/local/lib", "/usr/lib"};
        tryFolders(fallbacks, leaf, SearchRule::DyldFallback);
    }

    Strings variable(std::string_view name) const { return variableList(m_catalog, m_asker.program, name); }

    bool getsDefaultFallbacks() const
    {
        return m_requester == BinaryId::None || compareVersions(m_catalog.binary(m_requester).machO.sdk, "14") < 0;
    }

    static SearchRule ruleOf(std::string_view name)
    {
        if (name.starts_with("@loader_path"))
            return SearchRule::LoaderPath;
        return name.starts_with('@') ? SearchRule::ExecutablePath : SearchRule::Path;
    }

    // Both tokens stand for a folder with its links resolved. Nothing if that folder is not known.
    std::optional<std::string> expand(std::string_view path, BinaryId owner) const
    {
        for (const auto& [token, file] :
             {std::pair<std::string_view, BinaryId>{"@loader_path", owner}, {"@executable_path", m_asker.program}})
            if (startsWithToken(path, token) && file != BinaryId::None)
                return fmt::format("{}{}", parentPath(m_catalog.path(file)), path.substr(token.size()));
        return path.starts_with('@') ? std::nullopt : std::optional<std::string>(path);
    }

    void tryRpaths(std::string_view tail)
    {
        for (const auto owner : m_asker.chain)
            for (const auto& entry : m_catalog.binary(owner).rpath)
                if (const auto folder = expand(entry, owner))
                    tryPath(fmt::format("{}{}{}", *folder, folder->ends_with('/') ? "" : "/", tail), SearchRule::Rpath,
                            owner);
    }

    void tryFolders(const Strings& folders, std::string_view leaf, SearchRule rule)
    {
        for (const auto& folder : folders)
            if (const auto path = expand(folder, m_requester))
                tryPath(joinPath(*path, leaf), rule);
    }

    // dyld would try a path twice, with the same result.
    void tryPath(std::string path, SearchRule rule, BinaryId from = BinaryId::None)
    {
        if (isOver() || !m_seen.insert(path).second || reuse(path))
            return;
        Candidate candidate{.path = std::move(path), .rule = rule, .ruleFrom = from};
        if (!tryCache(candidate))
            tryFile(candidate);
        m_edge.add(std::move(candidate));
    }

    // A loaded image answers to its path and to its install name, wherever it came from.
    bool reuse(const std::string& name)
    {
        const auto found = std::ranges::find_if(m_images, [&](const LoadedObject* image) {
            return image->openedAs == name || m_catalog.binary(image->binary).soname == name;
        });
        return found != m_images.end() && !name.empty() && m_edge.add(Candidate::reusing(**found));
    }

    bool tryCache(Candidate& candidate) const
    {
        if (!isInSystemFolder(candidate.path))
            return false;
        // Before macOS 11 the libraries were files too.
        const auto file = m_catalog.probe(candidate.path).binary;
        if (file != BinaryId::None && m_catalog.binary(file).format == Format::MachO)
            return false;
        const auto path = normalPath(candidate.path);
        auto stub = m_catalog.probe(stubPathOf(path)).binary;
        if (stub != BinaryId::None) {
            const auto& facts = m_catalog.binary(stub);
            if (!facts.machO.isStub || facts.defect != Defect::None
                || facts.machine != m_catalog.environment().platform.machine)
                stub = BinaryId::None;
        }
        // An install name in a system folder was copied from some SDK. A path that a search made up proves nothing.
        if (stub == BinaryId::None && candidate.rule != SearchRule::Path && !isKnownSystemLibrary(path))
            return false;
        candidate = {path, SearchRule::SharedCache, Candidate::Outcome::Chosen, candidate.ruleFrom, stub};
        return true;
    }

    void tryFile(Candidate& candidate) const
    {
        using Kind = Catalog::Probe::Kind;
        auto probe = m_catalog.probe(candidate.path);
        if (probe.kind == Kind::Absent)
            probe = probeIgnoringCase(candidate.path);
        if (probe.kind == Kind::Absent || probe.kind == Kind::Loop)
            return;
        candidate.binary = probe.binary;
        if (probe.kind == Kind::File)
            candidate.apply(checkFile(m_catalog, candidate, m_asker.isDlopen), Candidate::Outcome::Skipped);
        else
            candidate.apply({probe.kind == Kind::Directory ? Refusal::Directory : Refusal::SpecialFile, "not a file"},
                            Candidate::Outcome::Skipped);
    }

    // A Mac's disk ignores case, and the one that holds the target may not.
    Catalog::Probe probeIgnoringCase(const std::string& path) const
    {
        const auto& environment = m_catalog.environment();
        const auto folder = joinPath(environment.workingDirectory, parentPath(path));
        const auto [listing, isNew] = m_listings.try_emplace(folder);
        if (isNew)
            for (const auto& entry : environment.source->entries(folder))
                listing->second.emplace(lowercase(entry.name), entry.name);
        const auto found = listing->second.find(lowercase(fileName(path)));
        return found == listing->second.end() ? Catalog::Probe() : m_catalog.probe(joinPath(folder, found->second));
    }

    const Asker& m_asker;
    Images m_images;
    Catalog& m_catalog;
    Listings& m_listings;
    BinaryId m_requester = m_asker.chain.empty() ? BinaryId::None : m_asker.chain.front();
    Edge m_edge;
    std::unordered_set<std::string> m_seen;
};

} // namespace

Edge locate(const std::string& name, const Asker& asker, Images images, Catalog& catalog, Listings& listings)
{
    return Search(asker, images, catalog, listings).run(name);
}

Strings variableList(const Catalog& catalog, BinaryId program, std::string_view name)
{
    const bool isProtected = program != BinaryId::None
        && (isInside(catalog.path(program), "/usr/bin") || isInside(catalog.path(program), "/System"));
    return isProtected ? Strings{} : entriesOf(valueOr(catalog.environment().variables, name));
}

} // namespace ldscope::dyld
