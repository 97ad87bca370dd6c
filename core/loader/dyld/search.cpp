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

// The paths that dyld would try for a name, in order, each still marked absent.
// Follows Loader::forEachPath and PathOverrides::forEachPathVariant in dyld's source.
class Search {
public:
    Search(const Catalog& catalog, const Asker& asker)
        : m_catalog(catalog)
        , m_asker(asker)
        , m_requester(asker.chain.empty() ? BinaryId::None : asker.chain.front())
    {
    }

    std::vector<Candidate> run(std::string_view name) &&
    {
        const auto framework = frameworkPart(name);
        const bool isFramework = !framework.empty();
        const auto leaf = isFramework ? framework : fileName(name);
        addFolders(variable(isFramework ? "DYLD_FRAMEWORK_PATH" : "DYLD_LIBRARY_PATH"), leaf,
                   isFramework ? SearchRule::DyldFrameworkPath : SearchRule::DyldLibraryPath);

        if (name.starts_with("@rpath/"))
            addRpaths(name.substr(7));
        else if (const auto path = expand(name, m_requester))
            add(*path, ruleOf(name), name.starts_with('@') ? m_requester : BinaryId::None);
        if (m_asker.isDlopen && !name.contains('/')) {
            addRpaths(name);
            add(joinPath("/usr/lib", name), SearchRule::SystemFolder);
        }

        if (m_asker.isDlopen && name.contains('/') && !isFramework)
            return std::move(m_paths);
        auto fallbacks = variable(isFramework ? "DYLD_FALLBACK_FRAMEWORK_PATH" : "DYLD_FALLBACK_LIBRARY_PATH");
        if (fallbacks.empty() && getsDefaultFallbacks())
            fallbacks = isFramework ? Strings{"/Library/Frameworks", "/System/Library/Frameworks"}
                                    : Strings{"/usr/local/lib", "/usr/lib"};
        addFolders(fallbacks, leaf, SearchRule::DyldFallback);
        return std::move(m_paths);
    }

private:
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

    void addRpaths(std::string_view tail)
    {
        for (const auto owner : m_asker.chain)
            for (const auto& entry : m_catalog.binary(owner).rpath)
                if (const auto folder = expand(entry, owner))
                    add(fmt::format("{}{}{}", *folder, folder->ends_with('/') ? "" : "/", tail), SearchRule::Rpath,
                        owner);
    }

    void addFolders(const Strings& folders, std::string_view leaf, SearchRule rule)
    {
        for (const auto& folder : folders)
            if (const auto path = expand(folder, m_requester))
                add(joinPath(*path, leaf), rule);
    }

    // dyld would try a path twice, with the same result.
    void add(std::string path, SearchRule rule, BinaryId from = BinaryId::None)
    {
        if (m_seen.insert(path).second)
            m_paths.push_back({.path = std::move(path), .rule = rule, .ruleFrom = from});
    }

    const Catalog& m_catalog;
    const Asker& m_asker;
    BinaryId m_requester;
    std::vector<Candidate> m_paths;
    std::unordered_set<std::string> m_seen;
};

} // namespace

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
    for (auto& candidate : Search(*m_catalog, asker).run(name)) {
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

Strings variableList(const Catalog& catalog, BinaryId program, std::string_view name)
{
    const bool isProtected = program != BinaryId::None
        && (isInside(catalog.path(program), "/usr/bin") || isInside(catalog.path(program), "/System"));
    return isProtected ? Strings{} : entriesOf(valueOr(catalog.environment().variables, name));
}

} // namespace ldscope::dyld
