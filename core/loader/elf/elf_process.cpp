#include "core/loader/elf/elf_process.h"

#include "core/base/paths.h"
#include "core/loader/elf/system_libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace ldscope {
namespace {

template <class Predicate> bool anyEdge(const Load& load, Predicate predicate)
{
    return std::ranges::any_of(load.group,
                               [&](const ObjectPtr& object) { return std::ranges::any_of(object->edges, predicate); });
}

} // namespace

Load ElfProcess::start(BinaryId program)
{
    Loading loading;
    m_program = program;
    if (program != BinaryId::None) {
        m_loaderPath = facts(program).elf.interpreter;
        loading.load.request = edgeToProgram(program);
        followEdge(loading, nullptr, loading.load.request);
    }

    auto preloads = entriesOf(replaceAll(variable("LD_PRELOAD"), " ", ":"));
    if (program == BinaryId::None)
        std::ranges::move(assumptions().standInLibraries(), std::back_inserter(preloads));
    // A preload that cannot be loaded is only warned about.
    for (const auto& name : preloads)
        if (auto edge = locate(name, this->program(loading), loading); edge.state == Edge::State::Resolved)
            rememberNames(edge, addToGroup(loading, edge, program) != nullptr);

    mapAndBind(loading);
    m_global = loading.load.scope;
    return std::move(loading.load);
}

Load ElfProcess::open(const OpenRequest& request)
{
    Loading loading{.request = &request};
    const auto namesBefore = m_names.size();
    loading.load.request = locate(request.name, nullptr, loading);
    followEdge(loading, nullptr, loading.load.request);
    if (!mapAndBind(loading))
        m_names.resize(namesBefore);
    else if (request.visibility == Visibility::Global)
        m_global = loading.load.scope;
    return std::move(loading.load);
}

const Edge* ElfProcess::edgeOfVersion(const LoadedObject& object, std::size_t version) const
{
    const auto& versions = facts(object.binary).versions;
    if (version >= versions.size())
        return nullptr;
    const auto edge = std::ranges::find(object.edges, versions[version].file, &Edge::name);
    return edge == object.edges.end() ? nullptr : &*edge;
}

// The program's $ORIGIN has its links resolved. A library's is the folder that it was opened through.
std::string ElfProcess::originOf(const LoadedObject& object) const
{
    return std::string(parentPath(joinPath(environment().workingDirectory, object.openedAs)));
}

Edge ElfProcess::locate(const std::string& name, const LoadedObject* requester, const Loading& loading)
{
    Edge edge{.name = name};
    const auto known = std::ranges::find(m_names, name, [](const auto& entry) -> auto& { return entry.first; });
    if (known != m_names.end())
        edge.add(Candidate::reusing(*find(known->second, loading)));
    else
        search(edge, requester, loading);
    if (edge.state == Edge::State::Missing)
        decideAbsence(edge);
    return edge;
}

void ElfProcess::decideAbsence(Edge& edge) const
{
    const auto& platform = environment().platform;
    const auto* system = findSystemLibrary(edge.name);
    const bool isLibc = platform.libc == Libc::Musl && edge.name.starts_with("libc.");
    const bool comesWithStandIn = m_program == BinaryId::None && assumptions().comesWithProgram(edge.name);
    const bool isForeignLibc = edge.name.starts_with("libc.") || edge.name.starts_with("ld-");
    // Nix builds this library's folder into its loader.
    const bool mayBeBuiltIn = !platform.ownGlibcFolder.empty() && edge.name == "libgcc_s.so.1";
    if (comesWithStandIn || (!platform.hasSystem && (isLibc || (system != nullptr && system->manylinux)))) {
        edge.add(Candidate::assumed(edge.name));
    } else if (mayBeBuiltIn
               || (edge.refusal() == Refusal::None && !isForeignLibc && !edge.name.contains('/')
                   && (system != nullptr ? !platform.hasSystem : mayComeFromElsewhere(catalog(), edge.name)))) {
        edge.state = Edge::State::Unknown;
    }
}

void ElfProcess::followEdge(Loading& loading, LoadedObject* requester, Edge& edge)
{
    const auto* mapped = follow(loading, requester, edge, edge.broken() ? notLoadedMessage(edge, requester) : "");
    if (edge.state == Edge::State::Resolved)
        rememberNames(edge, mapped != nullptr);
}

// A loaded file answers to each name that a search has found it by, and with glibc to its SONAME.
void ElfProcess::rememberNames(const Edge& edge, bool isNewFile)
{
    const auto& soname = facts(edge.target).soname;
    if (isNewFile && reusesBySoname() && !soname.empty())
        m_names.emplace_back(soname, edge.target);
    const bool wasSearchedFor = edge.candidates.back().rule != SearchRule::AlreadyLoaded && !edge.name.contains('/');
    if (wasSearchedFor && (!reusesBySoname() || edge.name != soname))
        m_names.emplace_back(edge.name, edge.target);
}

// No file in the scope defines the symbol. That is a failure only if the scope is all that the real process would
// have, and the loader needs the symbol now.
Binding::State ElfProcess::stateOfAbsent(const Loading& loading, LoadedObject& object, const Import& symbol) const
{
    const auto& binary = facts(object.binary);
    const auto* library = edgeOfVersion(object, symbol.version);
    const bool isStandInApi = m_program == BinaryId::None && assumptions().isProgramApi(symbol.name);
    if (isStandInApi || (library != nullptr && library->state == Edge::State::Assumed))
        return Binding::State::Assumed;
    if (symbol.weak)
        return Binding::State::WeakNull;
    if (hasEarlierCause(loading.load, object, symbol))
        return Binding::State::Unknown;
    if (const auto state = stateWithoutSystem(loading.load, object, symbol))
        return *state;

    const bool loadIsLazy =
        (loading.atStart() ? startsLazily() : loading.request->lazy) && variable("LD_BIND_NOW").empty();
    return loadIsLazy && symbol.lazy && !binary.elf.bindNow ? Binding::State::Deferred : Binding::State::Unresolved;
}

// A symbol that is absent along with its version, or along with a library that may have had it, is no second failure.
bool ElfProcess::hasEarlierCause(const Load& load, const LoadedObject& object, const Import& symbol) const
{
    const auto version = facts(object.binary).versionName(symbol.version);
    const auto lacksVersion = [&](const Failure& failure) {
        return failure.kind == Failure::Kind::VersionMissing && failure.version == version;
    };
    const auto isUnreadable = [&](const ObjectPtr& member) { return facts(member->binary).defect != Defect::None; };
    return std::ranges::any_of(object.failures, lacksVersion) || std::ranges::any_of(load.group, isUnreadable)
        || anyEdge(load, [](const Edge& edge) { return edge.broken() || edge.state == Edge::State::Unknown; });
}

// Where the target holds no system libraries, there are no exports of theirs to read. An import with a version
// names its library. Of one without, only the name can tell whether the system has it. Nothing if it cannot have.
std::optional<Binding::State> ElfProcess::stateWithoutSystem(const Load& load, LoadedObject& object,
                                                             const Import& symbol) const
{
    const auto& versions = facts(object.binary).versions;
    const bool namesLibrary = symbol.version < versions.size() && !versions[symbol.version].file.empty();
    if (environment().platform.hasSystem || namesLibrary)
        return std::nullopt;
    if (isSystemName("libstdc++ symbol", symbol.name) || assumptions().programLinks(symbol.name))
        return Binding::State::Assumed;
    if (symbol.name.starts_with("_Z") || assumptions().isProgramApi(symbol.name))
        return std::nullopt;

    // The C library and the compiler's runtimes give their symbols versions. Others, such as zlib, need not.
    const auto mayHaveUnversionedSymbols = [](const Edge& edge) {
        const auto* system = findSystemLibrary(edge.name);
        return edge.state == Edge::State::Assumed && (system == nullptr || !system->core);
    };
    if (anyEdge(load, mayHaveUnversionedSymbols))
        return Binding::State::Assumed;
    if (object.unknown.empty())
        object.unknown = fmt::format("{} may come from a system library, and the target holds none", symbol.name);
    return Binding::State::Unknown;
}

std::vector<ElfProcess::Definition> ElfProcess::definitionsFor(BinaryId requester,
                                                               const std::vector<BinaryId>& scope) const
{
    const auto& binary = facts(requester);
    std::vector<Definition> definitions(binary.imports.size());
    struct Lookup {
        std::uint32_t import;
        std::uint32_t hash;
    };
    std::vector<Lookup> open;
    open.reserve(binary.imports.size());
    for (std::uint32_t i = 0; i < binary.imports.size(); ++i)
        open.push_back({i, ExportIndex::hash(binary.imports[i].name)});

    // One provider at a time, so that its hash table stays in the cache.
    for (std::uint32_t place = 0; place < scope.size(); ++place) {
        const auto id = scope[place];
        // A program's copy of a library's variable is filled from the next definition.
        if (id == requester && id == m_program)
            continue;
        const auto& provider = facts(id);
        std::erase_if(open, [&](const Lookup& lookup) {
            if (!provider.index.mayHave(lookup.hash))
                return false;
            const auto& symbol = binary.imports[lookup.import];
            auto found = provider.index.find(provider.exports, symbol.name, lookup.hash);
            if (found != ExportIndex::none)
                found = pickExport(binary, symbol, provider, found, lookup.hash);
            if (found != ExportIndex::none)
                definitions[lookup.import] = {place, found};
            return found != ExportIndex::none;
        });
    }
    return definitions;
}

// The answer depends on nothing but the files of the scope, and on which of them are new. Every package that imports
// NumPy makes the same loads, and so does an analysis of a changed tree, so they share it.
std::shared_ptr<const ElfProcess::Lookups> ElfProcess::lookUpImports(const Loading& loading) const
{
    const auto& scope = loading.load.scope;
    const auto& fresh = loading.fresh;
    std::size_t imports = 0;
    for (const auto& object : fresh)
        imports += facts(object->binary).imports.size();
    const auto lookUp = [&] {
        auto made = std::make_shared<Lookups>();
        made->byFile.resize(fresh.size());
        const auto lookUpOne = [&](std::size_t i) { made->byFile[i] = definitionsFor(fresh[i]->binary, scope); };
        constexpr std::size_t worthAThread = 2000;
        if (imports >= worthAThread)
            parallelFor(fresh.size(), lookUpOne);
        else
            std::ranges::for_each(std::views::iota(0UZ, fresh.size()), lookUpOne);
        return made;
    };
    // Where a few imports meet a long scope, remembering the scope would cost more than the bindings do.
    if (imports < 2 * scope.size())
        return lookUp();

    std::vector<const void*> files;
    files.reserve(scope.size() + fresh.size() + 1);
    for (const auto id : scope)
        files.push_back(&facts(id));
    files.push_back(nullptr);
    for (const auto& object : fresh)
        files.push_back(&facts(object->binary));
    const bool startsProgram = loading.atStart() && m_program != BinaryId::None;
    const auto manner = (2U * std::to_underlying(environment().platform.libc)) + (startsProgram ? 1U : 0U);
    auto shared = environment().readings->madeOf<Lookups>(std::move(files), manner, [&] {
        auto made = lookUp();
        for (const auto id : scope)
            made->scope.push_back(catalog().shared(id));
        return made;
    });
    catalog().hold(shared, (imports * sizeof(Definition)) + (scope.size() * sizeof(BinaryPtr)));
    return shared;
}

// Decides about the imports that the lookup has not found.
void ElfProcess::bind(Loading& loading, LoadedObject& object)
{
    const auto& binary = facts(object.binary);
    loading.record(LoadEvent::Kind::Bind, object.binary);
    std::vector<const Import*> unresolved;
    for (auto [symbol, binding] : std::views::zip(binary.imports, object.bindings)) {
        if (binding.state != Binding::State::Bound)
            binding.state = stateOfAbsent(loading, object, symbol);
        if (binding.state == Binding::State::Unresolved)
            unresolved.push_back(&symbol);
    }

    // Data is relocated before calls.
    std::ranges::stable_sort(unresolved, {}, &Import::lazy);
    for (const auto* symbol : unresolved) {
        const auto* library = edgeOfVersion(object, symbol->version);
        loading.addFailure(&object,
                           {.kind = Failure::Kind::SymbolMissing,
                            .requester = object.binary,
                            .file = library != nullptr ? library->target : BinaryId::None,
                            .name = std::string(symbol->name),
                            .version = std::string(binary.versionName(symbol->version)),
                            .message = undefinedMessage(object, *symbol)});
    }
}

bool ElfProcess::mapAndBind(Loading& loading)
{
    mapBreadthFirst(loading, [&](LoadedObject& object) {
        for (const auto& dependency : facts(object.binary).dependencies)
            followEdge(loading, &object, object.edges.emplace_back(locate(dependency.name, &object, loading)));
    });
    auto& load = loading.load;
    load.scope = m_global;
    for (const auto& object : load.group)
        if (!std::ranges::contains(m_global, object->binary))
            load.scope.push_back(object->binary);

    beginBinding(loading);
    for (const auto& object : loading.fresh)
        checkBeforeBinding(loading, *object);
    const auto lookups = lookUpImports(loading);
    for (const auto& [object, definitions] : std::views::zip(loading.fresh, lookups->byFile)) {
        object->bindings.reserve(definitions.size());
        for (const auto [place, exportIndex] : definitions)
            object->bindings.push_back(
                place < load.scope.size() ? Binding{load.scope[place], exportIndex, Binding::State::Bound} : Binding());
    }
    for (auto* object : bindingOrder(loading)) {
        bind(loading, *object);
        checkAfterBinding(loading, *object);
    }
    return finish(loading);
}

} // namespace ldscope
