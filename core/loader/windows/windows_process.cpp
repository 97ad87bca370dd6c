// Windows has no scope in which symbols are looked up: each import names its DLL. What processes share is the
// list of loaded DLLs, in which the first of a name serves everyone. See Microsoft's "Dynamic-link library
// search order", and Python/dynload_win.c in CPython.
#include "core/loader/windows/windows_process.h"

#include "core/base/paths.h"
#include "core/loader/process_base.h"
#include "core/loader/windows/dll_search.h"
#include "core/loader/windows/messages.h"
#include "core/loader/windows/system_dlls.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

const Export* findProcedure(const Binary& library, std::string_view name)
{
    const auto ordinal = name.starts_with('#') ? parseNumber(name.substr(1)) : std::nullopt;
    if (!ordinal)
        return library.findExport(name);
    const auto found = std::ranges::lower_bound(library.exports, *ordinal, {}, &Export::ordinal);
    return found != library.exports.end() && found->ordinal == *ordinal ? &*found : nullptr;
}

class WindowsProcess final : public ProcessBase {
public:
    explicit WindowsProcess(Catalog& files)
        : ProcessBase(files)
        , m_search(std::make_shared<DllSearch>(files))
        , m_machine(environment().platform.machine)
    {
    }

    std::unique_ptr<Process> clone() const override { return std::make_unique<WindowsProcess>(*this); }

    Load start(BinaryId program) override
    {
        m_program = program;
        if (program == BinaryId::None)
            return {};
        m_machine = facts(program).machine; // Windows also runs programs for x86
        Loading loading{.folders = standardOrder({programFolder(), SearchRule::ApplicationFolder, program}),
                        .searchesPath = true};
        const auto& path = catalog().path(program);
        loading.load.request = {path,
                                Edge::State::Resolved,
                                program,
                                {{.path = path, .outcome = Candidate::Outcome::Chosen, .binary = program}}};
        addToGroup(loading.load.request, BinaryId::None, loading);
        return finish(loading, true);
    }

    Load open(const OpenRequest& request) override
    {
        Loading loading{.request = &request, .searchesPath = beforePython38()};
        auto& edge = loading.load.request;
        if (request.name.find_first_of("/\\") == std::string::npos) {
            loading.folders = pythonOrder({});
            edge = locate(request.name.contains('.') ? request.name : request.name + ".dll", loading);
        } else {
            edge.name = request.name;
            m_search->openPath(edge, m_machine);
            loading.folders = pythonOrder(
                {std::string(parentPath(edge.candidates.back().path)), SearchRule::ModuleFolder, edge.target});
        }
        if (edge.state == Edge::State::Resolved)
            addToGroup(edge, BinaryId::None, loading);
        else if (edge.broken())
            loading.load.failures.push_back(withMessage(failureOf(edge, BinaryId::None), loading));
        return finish(loading, request.keepOnFailure);
    }

    void addDllDirectory(const std::string& folder) override { addUnique(m_dllDirectories, fromWindowsPath(folder)); }

private:
    struct Loading {
        const OpenRequest* request = nullptr; // null when a program starts
        std::vector<DllFolder> folders;       // the same for every DLL that this load pulls in
        bool searchesPath = false;
        Load load;
        Fresh fresh;
    };

    bool beforePython38() const
    {
        const auto& python = environment().interpreter;
        return python && python->minor != 0 && python->minor < 8;
    }

    std::string programFolder() const
    {
        return m_program == BinaryId::None ? "" : std::string(parentPath(catalog().path(m_program)));
    }

    // A conda prefix is taken to be activated, which puts its folders on PATH.
    std::vector<DllFolder> standardOrder(DllFolder first) const
    {
        std::vector folders{std::move(first), m_search->systemFolder(m_machine)};
        std::ranges::move(m_search->condaFolders(SearchRule::PathVariable), std::back_inserter(folders));
        std::ranges::move(m_search->pathFolders(), std::back_inserter(folders));
        return withoutRepeats(folders);
    }

    std::vector<DllFolder> pythonOrder(const DllFolder& module) const
    {
        const DllFolder application{programFolder(), SearchRule::ApplicationFolder, m_program};
        if (beforePython38())
            return standardOrder(module.path.empty() ? application : module);
        std::vector folders{module, application};
        // Microsoft promises no order among added folders. In practice the latest comes first.
        for (auto folder = m_dllDirectories.rbegin(); folder != m_dllDirectories.rend(); ++folder)
            folders.push_back({*folder, SearchRule::DllDirectory});
        std::ranges::move(m_search->condaFolders(SearchRule::DllDirectory), std::back_inserter(folders));
        folders.push_back(m_search->systemFolder(m_machine));
        return withoutRepeats(folders);
    }

    static std::vector<DllFolder> withoutRepeats(const std::vector<DllFolder>& folders)
    {
        std::vector<DllFolder> unique;
        for (const auto& folder : folders)
            if (!folder.path.empty()
                && (folder.rule == SearchRule::SystemFolder
                    || !std::ranges::contains(unique, folder.path, &DllFolder::path)))
                unique.push_back(folder);
        return unique;
    }

    // What python.exe would have loaded, had it been in the target.
    bool comesWithPython(std::string_view name) const
    {
        const auto& python = environment().interpreter;
        const auto version = pythonOfDll(name);
        if (!version.empty())
            return !python || version == fmt::format("3.{}{}", python->minor, python->freeThreaded ? "t" : "");
        return std::ranges::contains(Strings{"python3.dll", "python3t.dll", "vcruntime140.dll"}, lowercase(name));
    }

    const LoadedObject* findByName(std::string_view name, const Loading& loading) const
    {
        const auto named = [&](const auto& object) { return equalIgnoringCase(fileName(object->openedAs), name); };
        if (const auto found = std::ranges::find_if(held(), named); found != held().end())
            return found->get();
        const auto found = std::ranges::find_if(loading.fresh, named);
        return found == loading.fresh.end() ? nullptr : found->get();
    }

    Edge locate(const std::string& name, const Loading& loading) const
    {
        constexpr auto chosen = Candidate::Outcome::Chosen;
        const auto kind = findSystemDll(name).kind;
        if (kind == SystemDll::Kind::ApiSet || kind == SystemDll::Kind::Known) {
            const auto rule = kind == SystemDll::Kind::ApiSet ? SearchRule::ApiSet : SearchRule::KnownDll;
            return {name, Edge::State::Assumed, BinaryId::None, {{name, rule, chosen}}};
        }
        if (m_program == BinaryId::None && comesWithPython(name))
            return {name, Edge::State::Assumed, BinaryId::None, {{name, SearchRule::Assumed, chosen}}};
        if (const auto* loaded = findByName(name, loading))
            return {name,
                    Edge::State::Resolved,
                    loaded->binary,
                    {{loaded->openedAs, SearchRule::AlreadyLoaded, chosen, loaded->loadedBy, loaded->binary}}};
        Edge edge{.name = name};
        m_search->search(edge, loading.folders, m_machine);
        // Packages put their own folders on PATH before they start a program or, with an old Python, import.
        if (edge.state == Edge::State::Missing && loading.searchesPath && environment().interpreter
            && !std::ranges::contains(edge.candidates, Candidate::Outcome::Skipped, &Candidate::outcome)
            && m_search->targetHolds(name))
            edge.state = Edge::State::Unknown;
        return edge;
    }

    void addToGroup(Edge& edge, BinaryId loadedBy, Loading& loading) const
    {
        auto& group = loading.load.group;
        if (std::ranges::contains(group, edge.target, &LoadedObject::binary))
            return;
        if (const auto loaded = findHeld(edge.target)) {
            edge.target = loaded->binary;
            if (!std::ranges::contains(group, loaded))
                group.push_back(loaded);
            return;
        }
        const auto& path = edge.candidates.back().path;
        auto object = std::make_shared<LoadedObject>(LoadedObject{edge.target, loadedBy, path});
        if (const auto& binary = facts(edge.target); binary.defect != Defect::None)
            object->unknown = fmt::format("{} could not be read: {}", fileName(path), binary.defectDetail);
        group.push_back(object);
        loading.fresh.push_back(std::move(object));
    }

    static Failure failureOf(const Edge& edge, BinaryId requester)
    {
        const bool rejected = edge.state == Edge::State::Rejected;
        return {.kind = rejected ? Failure::Kind::FileRejected : Failure::Kind::LibraryMissing,
                .requester = requester,
                .file = rejected ? edge.candidates.back().binary : BinaryId::None,
                .name = edge.name,
                .edge = edge,
                .refusal = edge.refusal()};
    }

    Failure withMessage(Failure failure, const Loading& loading) const
    {
        failure.message = loading.request != nullptr ? pythonMessage(failure, *loading.request, beforePython38())
                                                     : startMessage(failure, catalog().path(failure.requester));
        return failure;
    }

    const Edge& addEdge(LoadedObject& object, const std::string& name, bool delayed, Loading& loading) const
    {
        auto edge = locate(name, loading);
        if (delayed) {
            // Nothing is loaded until the first call, so nothing here can fail the import.
            const auto loaded = edge.state == Edge::State::Resolved ? findHeld(edge.target) : nullptr;
            if (edge.broken() || edge.state == Edge::State::Unknown || (loaded && loaded->fails))
                edge.state = Edge::State::Optional;
        } else if (edge.state == Edge::State::Resolved) {
            addToGroup(edge, object.binary, loading);
        } else if (edge.broken()) {
            object.failures.push_back(withMessage(failureOf(edge, object.binary), loading));
        } else if (edge.state == Edge::State::Unknown && object.unknown.empty()) {
            object.unknown = whyUnknown(name);
        }
        return object.edges.emplace_back(std::move(edge));
    }

    std::string whyUnknown(const std::string& name) const
    {
        if (m_search->targetHolds(name))
            return name + " is found only if its folder is on PATH";
        if (const auto system = findSystemDll(name); !system.comesWith.empty())
            return fmt::format("{} comes with {}, and the target does not show what is installed", name,
                               system.comesWith);
        return name + " is not in the target, and may come from a dependency or the system";
    }

    // A forwarder's DLL is loaded only if something imports that very export.
    const Edge& forwardEdge(LoadedObject& object, const std::string& name, bool delayed, Loading& loading) const
    {
        const auto& listed = facts(object.binary).dependencies;
        for (std::size_t i = 0; i < object.edges.size(); ++i)
            if (equalIgnoringCase(object.edges[i].name, name)
                && (delayed || i >= listed.size() || listed[i].kind != Dependency::Kind::Delayed))
                return object.edges[i];
        return addEdge(object, name, delayed, loading);
    }

    Binding bind(LoadedObject& object, const Import& symbol, Loading& loading) const
    {
        if (symbol.library < 0 || std::cmp_greater_equal(symbol.library, object.edges.size()))
            return {.state = Binding::State::Unknown};
        const auto* edge = &object.edges[static_cast<std::size_t>(symbol.library)];
        auto name = symbol.name;
        auto provider = BinaryId::None;
        constexpr int mostForwards = 32;
        for (int hop = 0; hop <= mostForwards; ++hop) {
            if (edge->state == Edge::State::Assumed)
                return {.state = Binding::State::Assumed};
            if (edge->state != Edge::State::Resolved)
                return {.state = symbol.lazy ? Binding::State::Deferred : Binding::State::Unknown};
            provider = edge->target;
            const auto& library = facts(provider);
            const auto* found = findProcedure(library, name);
            if (found == nullptr && library.defect != Defect::None)
                return {.state = Binding::State::Unknown};
            if (found == nullptr)
                break;
            if (found->forward == 0)
                return {provider, static_cast<std::uint32_t>(found - library.exports.data()), Binding::State::Bound};
            const auto& forward = library.forwards.at(found->forward - 1);
            name = forward.name;
            edge = &forwardEdge(object, forward.library, symbol.lazy, loading);
        }
        if (symbol.lazy)
            return {.state = Binding::State::Deferred};
        object.failures.push_back(withMessage({.kind = Failure::Kind::SymbolMissing,
                                               .requester = object.binary,
                                               .file = provider,
                                               .name = std::string(name)},
                                              loading));
        return {};
    }

    void link(LoadedObject& object, Loading& loading) const
    {
        const auto& binary = facts(object.binary);
        for (const auto& dependency : binary.dependencies)
            addEdge(object, dependency.name, dependency.kind == Dependency::Kind::Delayed, loading);
        // Delayed imports go last, so that a forwarder's DLL is loaded if any other import needs it.
        object.bindings.resize(binary.imports.size());
        for (const bool delayed : {false, true})
            for (std::size_t i = 0; i < binary.imports.size(); ++i)
                if (binary.imports[i].lazy == delayed)
                    object.bindings[i] = bind(object, binary.imports[i], loading);
    }

    // After the load succeeds, CPython looks for another version's DLL among the module's own imports.
    void checkPythonDll(LoadedObject& module) const
    {
        for (const auto& edge : module.edges)
            if (edge.state == Edge::State::Resolved && !pythonOfDll(edge.name).empty() && !comesWithPython(edge.name))
                module.failures.push_back(
                    {.kind = Failure::Kind::ForeignAbiTag,
                     .requester = module.binary,
                     .file = module.binary,
                     .name = edge.name,
                     .message = fmt::format("Module use of {} conflicts with this version of Python.", edge.name)});
    }

    Load finish(Loading& loading, bool keepOnFailure)
    {
        auto& load = loading.load;
        std::size_t nextFresh = 0;
        for (std::size_t i = 0; i < load.group.size(); ++i) {
            const auto current = load.group[i];
            if (nextFresh < loading.fresh.size() && loading.fresh[nextFresh] == current) {
                link(*loading.fresh[nextFresh++], loading);
                continue;
            }
            const auto& listed = facts(current->binary).dependencies;
            for (std::size_t at = 0; at < current->edges.size(); ++at) {
                const auto& edge = current->edges[at];
                const bool delayed = at < listed.size() && listed[at].kind == Dependency::Kind::Delayed;
                const auto loaded = edge.state == Edge::State::Resolved && !delayed ? findHeld(edge.target) : nullptr;
                if (loaded && !std::ranges::contains(load.group, loaded))
                    load.group.push_back(loaded);
            }
        }
        if (loading.request != nullptr && !loading.request->module.empty() && !loading.fresh.empty())
            checkPythonDll(*loading.fresh.front());
        for (const auto& object : loading.fresh)
            load.failures.insert(load.failures.end(), object->failures.begin(), object->failures.end());
        // Windows maps all DLLs before it resolves any import.
        std::ranges::stable_sort(load.failures, {}, [](const Failure& failure) {
            return failure.kind == Failure::Kind::FileRejected ? Failure::Kind::LibraryMissing : failure.kind;
        });
        for (const auto& object : load.group)
            load.scope.push_back(object->binary);
        const auto own = static_cast<std::ptrdiff_t>(load.failures.size());
        settle(load, loading.fresh, keepOnFailure);
        // Of the files that had failed before, the earliest is the one that users were told about.
        std::ranges::stable_sort(load.failures.begin() + own, load.failures.end(), {}, [&](const Failure& failure) {
            return std::ranges::find(held(), failure.requester, &LoadedObject::binary);
        });
        return std::move(load);
    }

    std::shared_ptr<DllSearch> m_search;
    Machine m_machine;
    BinaryId m_program = BinaryId::None;
    Strings m_dllDirectories;
};

} // namespace

std::unique_ptr<Process> makeWindowsProcess(Catalog& catalog)
{
    return std::make_unique<WindowsProcess>(catalog);
}

} // namespace ldscope
