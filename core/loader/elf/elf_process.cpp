#include "core/loader/elf/elf_process.h"

#include "core/base/paths.h"
#include "core/loader/elf/system_libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

bool isCxxRuntimeName(std::string_view name)
{
    static constexpr std::array prefixes{"_ZSt",  "_ZNS",  "_ZNKS",  "_Zn",    "_Zd",
                                         "_ZTVS", "_ZTIS", "_ZTVNS", "_ZTINS", "_ZTTNS"};
    return name.contains("__cxxabiv1") || name.contains("__gnu_cxx")
        || std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

// Python links libdl and libpthread, so modules get away without.
bool isInEveryPython(std::string_view name)
{
    static constexpr std::array<std::string_view, 5> fromLibdl{"dlopen", "dlclose", "dlsym", "dladdr", "dlerror"};
    return name.starts_with("pthread_") || std::ranges::contains(fromLibdl, name);
}

template <class Predicate> bool anyEdge(const Load& load, Predicate predicate)
{
    return std::ranges::any_of(load.group,
                               [&](const ObjectPtr& object) { return std::ranges::any_of(object->edges, predicate); });
}

// The opened file comes last even in a cycle. See _dl_sort_maps_dfs in glibc's elf/dl-sort-maps.c.
template <class Objects> std::vector<LoadedObject*> dependenciesFirst(const Objects& fresh)
{
    std::unordered_map<BinaryId, LoadedObject*> unvisited;
    for (const auto& object : fresh)
        unvisited.emplace(object->binary, object.get());
    std::vector<LoadedObject*> order;
    std::vector<std::pair<LoadedObject*, std::size_t>> stack;
    const auto enter = [&](BinaryId binary) {
        if (const auto node = unvisited.extract(binary))
            stack.emplace_back(node.mapped(), 0);
    };
    for (const auto& root : std::views::reverse(fresh)) {
        for (enter(root->binary); !stack.empty();) {
            auto& [object, next] = stack.back();
            if (next < object->edges.size()) {
                enter(object->edges[next++].target);
            } else {
                order.push_back(object);
                stack.pop_back();
            }
        }
    }
    std::ranges::stable_partition(order, [&](const LoadedObject* object) { return object != fresh.front().get(); });
    return order;
}

} // namespace

Load ElfProcess::start(BinaryId program)
{
    Loading loading{.atStart = true, .lazy = variable("LD_BIND_NOW").empty()};
    m_program = program;
    if (program != BinaryId::None) {
        const auto& path = catalog().path(program);
        m_loaderPath = facts(program).elf.interpreter;
        loading.load.request = {path,
                                Edge::State::Resolved,
                                program,
                                {{.path = path, .outcome = Candidate::Outcome::Chosen, .binary = program}}};
        addToGroup(loading.load.request, BinaryId::None, loading);
    }

    // A preload that cannot be loaded is only warned about.
    auto extras = program == BinaryId::None ? standInLibraries() : Strings{};
    const auto preloads = replaceAll(variable("LD_PRELOAD"), " ", ":");
    for (const auto name : std::views::reverse(split(preloads, ':')))
        if (!name.empty())
            extras.emplace(extras.begin(), name);
    for (const auto& name : extras)
        if (auto edge = locate(name, this->program(loading), loading); edge.state == Edge::State::Resolved)
            addToGroup(edge, program, loading);
    return finish(loading, true, true);
}

Load ElfProcess::open(const OpenRequest& request)
{
    Loading loading{.lazy = request.lazy && variable("LD_BIND_NOW").empty()};
    auto& edge = loading.load.request;
    edge = locate(request.name, nullptr, loading);
    if (edge.state == Edge::State::Resolved)
        addToGroup(edge, BinaryId::None, loading);
    else if (edge.broken())
        loading.load.failures.push_back(failureOf(edge, nullptr));
    return finish(loading, request.global, request.keepOnFailure);
}

const LoadedObject* ElfProcess::find(BinaryId binary, const Loading& loading) const
{
    if (binary == BinaryId::None)
        return nullptr;
    for (const auto& object : loading.fresh)
        if (catalog().sameFile(object->binary, binary))
            return object.get();
    return findHeld(binary).get();
}

// The program's $ORIGIN has its links resolved. A library's is the folder that it was opened through.
std::string ElfProcess::originOf(const LoadedObject& object) const
{
    return std::string(parentPath(joinPath(environment().workingDirectory, object.openedAs)));
}

void ElfProcess::addFailure(Loading& loading, LoadedObject& object, Failure failure)
{
    loading.load.failures.push_back(failure);
    object.failures.push_back(std::move(failure));
}

Edge ElfProcess::locate(const std::string& name, const LoadedObject* requester, Loading& loading)
{
    Edge edge{.name = name};
    for (const auto* names : {&m_names, &loading.names}) {
        const auto known = std::ranges::find(*names, name, [](const auto& entry) -> auto& { return entry.first; });
        if (known == names->end())
            continue;
        const auto* object = find(known->second, loading);
        edge.candidates.push_back({object->openedAs, SearchRule::AlreadyLoaded, Candidate::Outcome::Chosen,
                                   object->loadedBy, object->binary});
        break;
    }
    if (edge.candidates.empty())
        search(edge, requester, loading);

    const auto outcome = edge.candidates.empty() ? Candidate::Outcome::Absent : edge.candidates.back().outcome;
    if (outcome == Candidate::Outcome::Chosen) {
        edge.state = Edge::State::Resolved;
        edge.target = edge.candidates.back().binary;
    } else if (outcome == Candidate::Outcome::Fatal) {
        edge.state = Edge::State::Rejected;
    } else {
        decideAbsence(edge);
    }
    return edge;
}

void ElfProcess::decideAbsence(Edge& edge) const
{
    const auto& platform = environment().platform;
    const auto* system = findSystemLibrary(edge.name);
    const bool isLibc = platform.libc == Libc::Musl && edge.name.starts_with("libc.");
    const bool isPython = m_program == BinaryId::None && edge.name.starts_with("libpython3");
    const bool hasCandidate = std::ranges::contains(edge.candidates, Candidate::Outcome::Skipped, &Candidate::outcome);
    const bool isForeignLibc = edge.name.starts_with("libc.") || edge.name.starts_with("ld-");
    if (isPython || (!platform.hasSystem && (isLibc || (system != nullptr && system->manylinux)))) {
        edge.state = Edge::State::Assumed;
        edge.candidates.push_back({edge.name, SearchRule::Assumed, Candidate::Outcome::Chosen});
    } else if (!hasCandidate && !isForeignLibc && !edge.name.contains('/')
               && (system != nullptr ? !platform.hasSystem : mayComeFromElsewhere(catalog(), edge.name))) {
        edge.state = Edge::State::Unknown;
    }
}

Failure ElfProcess::failureOf(const Edge& edge, const LoadedObject* requester) const
{
    const bool rejected = edge.state == Edge::State::Rejected;
    return {.kind = rejected ? Failure::Kind::FileRejected : Failure::Kind::LibraryMissing,
            .requester = requester != nullptr ? requester->binary : BinaryId::None,
            .file = rejected ? edge.candidates.back().binary : BinaryId::None,
            .name = edge.name,
            .message = notLoadedMessage(edge, requester),
            .edge = edge,
            .refusal = edge.refusal()};
}

void ElfProcess::addToGroup(Edge& edge, BinaryId loadedBy, Loading& loading)
{
    auto& group = loading.load.group;
    const auto& chosen = edge.candidates.back();
    if (const auto* known = find(edge.target, loading)) {
        edge.target = known->binary;
        if (!std::ranges::contains(group, known, &ObjectPtr::get))
            group.push_back(findHeld(known->binary));
    } else {
        auto object = std::make_shared<LoadedObject>(LoadedObject{edge.target, loadedBy, chosen.path});
        const auto& binary = facts(edge.target);
        if (binary.defect == Defect::BeyondReader || binary.defect == Defect::Unreadable)
            object->unknown = fmt::format("{} could not be read: {}", fileName(chosen.path), binary.defectDetail);
        if (reusesBySoname() && !binary.soname.empty())
            loading.names.emplace_back(binary.soname, edge.target);
        group.push_back(object);
        loading.fresh.push_back(std::move(object));
    }
    const bool isNewName = !reusesBySoname() || edge.name != facts(edge.target).soname;
    if (chosen.rule != SearchRule::AlreadyLoaded && !edge.name.contains('/') && isNewName)
        loading.names.emplace_back(edge.name, edge.target);
}

void ElfProcess::mapDependencies(Loading& loading)
{
    auto& group = loading.load.group;
    std::size_t nextFresh = 0;
    for (std::size_t i = 0; i < group.size(); ++i) { // NOLINT(modernize-loop-convert): the group grows
        const auto current = group[i];
        if (nextFresh == loading.fresh.size() || loading.fresh[nextFresh] != current) {
            for (const auto& edge : current->edges)
                if (edge.state == Edge::State::Resolved
                    && !std::ranges::contains(group, edge.target, &LoadedObject::binary))
                    group.push_back(findHeld(edge.target));
            continue;
        }
        auto& object = *loading.fresh[nextFresh++];
        for (const auto& dependency : facts(object.binary).dependencies) {
            auto edge = locate(dependency.name, &object, loading);
            if (edge.state == Edge::State::Resolved)
                addToGroup(edge, object.binary, loading);
            else if (edge.broken())
                addFailure(loading, object, failureOf(edge, &object));
            else if (edge.state == Edge::State::Unknown && object.unknown.empty())
                object.unknown =
                    fmt::format("{} is not in the target, and may come from a dependency or the system", edge.name);
            object.edges.push_back(std::move(edge));
        }
    }
}

Binding::State ElfProcess::stateOfAbsent(const Loading& loading, LoadedObject& object, const Import& symbol) const
{
    const auto& binary = facts(object.binary);
    const auto& load = loading.load;
    if (m_program == BinaryId::None && isPythonApi(symbol.name))
        return Binding::State::Assumed;
    const auto home =
        symbol.version < binary.versions.size() ? std::string_view(binary.versions[symbol.version].file) : "";
    const auto homeEdge = std::ranges::find(object.edges, home, &Edge::name);
    if (homeEdge != object.edges.end() && homeEdge->state == Edge::State::Assumed)
        return Binding::State::Assumed;
    if (symbol.weak)
        return Binding::State::WeakNull;

    // A symbol that is absent along with a library or a version is no second failure.
    const auto sameVersion = [&](const Failure& failure) {
        return failure.kind == Failure::Kind::VersionMissing && failure.version == binary.versionName(symbol.version);
    };
    const auto unreadable = [&](const ObjectPtr& member) { return facts(member->binary).defect != Defect::None; };
    if (std::ranges::any_of(object.failures, sameVersion) || std::ranges::any_of(load.group, unreadable)
        || anyEdge(load, [](const Edge& edge) { return edge.broken() || edge.state == Edge::State::Unknown; }))
        return Binding::State::Unknown;

    if (!environment().platform.hasSystem && home.empty()) {
        if (isCxxRuntimeName(symbol.name) || isInEveryPython(symbol.name))
            return Binding::State::Assumed;
        const auto hasPlainSymbols = [](const Edge& edge) {
            const auto* system = findSystemLibrary(edge.name);
            return edge.state == Edge::State::Assumed && (system == nullptr || !system->core);
        };
        if (!symbol.name.starts_with("_Z") && !isPythonApi(symbol.name)) {
            if (anyEdge(load, hasPlainSymbols))
                return Binding::State::Assumed;
            if (object.unknown.empty())
                object.unknown =
                    fmt::format("{} may come from a system library, and the target holds none", symbol.name);
            return Binding::State::Unknown;
        }
    }
    return loading.lazy && symbol.lazy && !binary.elf.bindNow ? Binding::State::Deferred : Binding::State::Unresolved;
}

void ElfProcess::bind(Loading& loading, LoadedObject& object)
{
    const auto& binary = facts(object.binary);
    object.bindings.resize(binary.imports.size());
    struct Lookup {
        std::uint32_t import;
        std::uint32_t hash;
    };
    std::vector<Lookup> open;
    open.reserve(binary.imports.size());
    for (std::uint32_t i = 0; i < binary.imports.size(); ++i)
        open.push_back({i, ExportIndex::hash(binary.imports[i].name)});

    // One provider at a time, so that its hash table stays in the cache.
    for (const auto id : loading.load.scope) {
        // A program's copy of a library's variable is filled from the next definition.
        if (id == object.binary && id == m_program)
            continue;
        const auto& provider = facts(id);
        std::erase_if(open, [&](const Lookup& lookup) {
            const auto& symbol = binary.imports[lookup.import];
            auto found = provider.index.find(provider.exports, symbol.name, lookup.hash);
            if (found != ExportIndex::none)
                found = pickExport(binary, symbol, provider, found, lookup.hash);
            if (found != ExportIndex::none)
                object.bindings[lookup.import] = {id, found, Binding::State::Bound};
            return found != ExportIndex::none;
        });
    }
    std::vector<const Import*> unresolved;
    for (const auto& lookup : open) {
        const auto& symbol = binary.imports[lookup.import];
        auto& state = object.bindings[lookup.import].state;
        state = stateOfAbsent(loading, object, symbol);
        if (state == Binding::State::Unresolved)
            unresolved.push_back(&symbol);
    }

    // Data is relocated before calls.
    std::ranges::stable_sort(unresolved, {}, &Import::lazy);
    for (const auto* symbol : unresolved) {
        const auto home = symbol->version < binary.versions.size() ? binary.versions[symbol->version].file : "";
        const auto edge = std::ranges::find(object.edges, home, &Edge::name);
        addFailure(loading, object,
                   {.kind = Failure::Kind::SymbolMissing,
                    .requester = object.binary,
                    .file = edge == object.edges.end() ? BinaryId::None : edge->target,
                    .name = std::string(symbol->name),
                    .version = std::string(binary.versionName(symbol->version)),
                    .message = undefinedMessage(object, *symbol)});
    }
}

Load ElfProcess::finish(Loading& loading, bool global, bool keepOnFailure)
{
    auto& load = loading.load;
    mapDependencies(loading);
    load.scope = m_global;
    for (const auto& object : load.group)
        if (!std::ranges::contains(m_global, object->binary))
            load.scope.push_back(object->binary);
    for (const auto& object : loading.fresh)
        checkBeforeBinding(loading, *object);
    auto order = dependenciesFirst(loading.fresh);
    if (!relocatesDependenciesFirst())
        std::ranges::transform(loading.fresh, order.begin(), [](const auto& object) { return object.get(); });
    for (auto* object : order) {
        bind(loading, *object);
        checkAfterBinding(loading, *object);
    }
    if (settle(load, loading.fresh, keepOnFailure)) {
        m_names.insert(m_names.end(), loading.names.begin(), loading.names.end());
        if (global)
            m_global = load.scope;
    } else {
        forgetFailedLoad();
    }
    return std::move(load);
}

} // namespace ldscope
