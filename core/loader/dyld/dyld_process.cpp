#include "core/loader/dyld/dyld_process.h"

#include "core/base/paths.h"
#include "core/loader/dyld/binder.h"
#include "core/loader/dyld/locator.h"
#include "core/loader/dyld/messages.h"
#include "core/loader/process_base.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace ldscope {
namespace {

using namespace dyld;
using Outcome = Candidate::Outcome;

constexpr std::string_view killedMessage = "Killed: 9 (Code Signature Invalid)";

bool isPythonLibrary(std::string_view name)
{
    const auto leaf = fileName(name);
    return leaf.starts_with("libpython3") || leaf == "Python" || leaf == "Python3" || leaf == "PythonT";
}

// Follows Loader::getLoader and JustInTimeLoader::loadDependents in dyld's source.
class DyldProcess final : public ProcessBase {
public:
    explicit DyldProcess(Catalog& catalog)
        : ProcessBase(catalog)
        , m_locator(catalog)
    {
    }

    std::unique_ptr<Process> clone() const override { return std::make_unique<DyldProcess>(*this); }

    Load start(BinaryId program) override
    {
        auto loading = begin("dyld: ", true);
        if (program != BinaryId::None) {
            m_program = program;
            loading.load.request = startImage(program, loading);
            // A framework's bin/python3 only starts the program inside Python.app, which then is the process.
            const auto application = catalog().probe(joinPath(parentPath(parentPath(catalog().path(program))),
                                                              "Resources/Python.app/Contents/MacOS/Python"));
            if (application.kind == Catalog::Probe::Kind::File
                && fileName(catalog().path(program)).starts_with("python")) {
                m_program = application.binary;
                startImage(m_program, loading);
            }
        }
        for (const auto& name : variableList(catalog(), m_program, "DYLD_INSERT_LIBRARIES"))
            openImage(name, loading);
        return finish(loading, BinaryId::None, true);
    }

    Load open(const OpenRequest& request) override
    {
        // Python imports with neither RTLD_GLOBAL nor RTLD_LOCAL, which to dyld means global.
        const bool imports = !request.module.empty();
        const unsigned visibility = request.global ? 0x8 : 0x4;
        const auto mode = (request.lazy ? 0x1U : 0x2U) | (imports ? 0 : visibility);
        auto loading = begin(fmt::format("dlopen({}, 0x{:04X}): ", request.name, mode), request.lazy);
        const auto& edge = loading.load.request = openImage(request.name, loading);
        // RTLD_LOCAL hides only the opened file, and only until something opens it without.
        const bool isNew = !loading.fresh.empty();
        if (imports || request.global)
            std::erase(m_hidden, edge.target);
        return finish(loading, isNew && !imports && !request.global ? edge.target : BinaryId::None,
                      request.keepOnFailure);
    }

private:
    struct Loading {
        Load load;
        Fresh fresh;
        std::vector<const LoadedObject*> images; // held and fresh, in load order
        std::unordered_set<BinaryId> visited;
        std::string prefix; // of each message
        bool lazy = false;
    };

    Loading begin(std::string prefix, bool lazy) const
    {
        Loading loading{.prefix = std::move(prefix), .lazy = lazy};
        for (const auto& object : held())
            loading.images.push_back(object.get());
        return loading;
    }

    Edge startImage(BinaryId program, Loading& loading)
    {
        const auto& path = catalog().path(program);
        Edge edge{
            path, Edge::State::Resolved, program, {{.path = path, .outcome = Outcome::Chosen, .binary = program}}};
        addToGroup(edge, BinaryId::None, std::string(killedMessage), loading);
        loadDependencies(program, {}, loading);
        return edge;
    }

    // dlopen searches with the LC_RPATHs of its caller, the image that holds Python, and of the program.
    Edge openImage(const std::string& name, Loading& loading)
    {
        Asker asker{.program = m_program, .isDlopen = true};
        for (const auto* image : loading.images)
            if (asker.chain.empty() && image->binary != m_program && facts(image->binary).findExport("_Py_Initialize"))
                asker.chain.push_back(image->binary);
        if (m_program != BinaryId::None)
            asker.chain.push_back(m_program);
        auto edge = request(name, nullptr, false, asker, loading);
        if (edge.state == Edge::State::Resolved)
            loadDependencies(edge.target, {asker.chain.rbegin(), asker.chain.rend()}, loading);
        return edge;
    }

    // All of a file's libraries are loaded before any of theirs. `callers` starts with the program.
    void loadDependencies(BinaryId top, std::vector<BinaryId> callers, Loading& loading)
    {
        std::vector<std::pair<const LoadedObject*, std::size_t>> stack;
        const auto enter = [&](BinaryId binary) {
            if (binary == BinaryId::None || !loading.visited.insert(binary).second)
                return;
            callers.push_back(binary);
            const auto fresh = std::ranges::find(loading.fresh, binary, &LoadedObject::binary);
            if (fresh != loading.fresh.end()) {
                auto& object = **fresh;
                const Asker asker{{callers.rbegin(), callers.rend()}, m_program};
                for (const auto& library : facts(binary).dependencies)
                    object.edges.push_back(
                        request(library.name, &object, library.kind == Dependency::Kind::Weak, asker, loading));
                stack.emplace_back(&object, 0);
                return;
            }
            stack.emplace_back(findHeld(binary).get(), 0);
            for (const auto& edge : stack.back().first->edges)
                if (edge.state == Edge::State::Resolved)
                    joinGroup(edge.target, loading);
        };
        for (enter(top); !stack.empty();) {
            if (auto& [object, next] = stack.back(); next < object->edges.size()) {
                enter(object->edges[next++].target);
            } else {
                stack.pop_back();
                callers.pop_back();
            }
        }
    }

    Edge request(const std::string& name, LoadedObject* requester, bool weak, const Asker& asker, Loading& loading)
    {
        auto edge = m_locator.locate(name, asker, loading.images);
        if (edge.state == Edge::State::Missing)
            edge.state = weak ? Edge::State::Optional : stateOfAbsent(edge);
        if (edge.state == Edge::State::Assumed
            && !std::ranges::contains(edge.candidates, Outcome::Chosen, &Candidate::outcome))
            edge.candidates.push_back({name, SearchRule::Assumed, Outcome::Chosen});
        if (edge.state == Edge::State::Unknown && requester && requester->unknown.empty())
            requester->unknown =
                fmt::format("{} is not in the target, and may come from a dependency or the Mac", name);

        std::string message;
        if (edge.broken()) {
            message = loading.prefix + (requester ? notLoadedMessage(catalog(), edge, *requester) : triedList(edge));
            adoptUnsigned(edge);
        }
        const auto asking = requester ? requester->binary : BinaryId::None;
        if (edge.state == Edge::State::Resolved)
            addToGroup(edge, asking, message, loading);
        else if (edge.broken())
            addFailure(loading, requester, failureOf(edge, asking, std::move(message)));
        return edge;
    }

    // dyld passes over every bad file, so none is fatal. But the first one is what the load fails for.
    static Failure failureOf(Edge& edge, BinaryId requester, std::string message)
    {
        const auto bad = std::ranges::find(edge.candidates, Outcome::Skipped, &Candidate::outcome);
        if (bad == edge.candidates.end())
            return {Failure::Kind::LibraryMissing, requester, BinaryId::None, edge.name, {}, std::move(message), edge};
        bad->outcome = Outcome::Fatal;
        edge.candidates.erase(bad + 1, edge.candidates.end());
        edge.state = Edge::State::Rejected;
        return {Failure::Kind::FileRejected,
                requester,
                edge.candidates.back().binary,
                edge.name,
                {},
                std::move(message),
                edge,
                edge.refusal()};
    }

    // A file that lacks only a signature is loaded and fails by itself, so that its other faults show too.
    static void adoptUnsigned(Edge& edge)
    {
        const auto found = std::ranges::find(edge.candidates, Refusal::Unsigned, &Candidate::refusal);
        if (found == edge.candidates.end())
            return;
        found->apply({}, Outcome::Chosen);
        edge.state = Edge::State::Resolved;
        edge.target = found->binary;
        edge.candidates.erase(found + 1, edge.candidates.end());
    }

    Edge::State stateOfAbsent(const Edge& edge) const
    {
        if (std::ranges::contains(edge.candidates, Outcome::Skipped, &Candidate::outcome))
            return Edge::State::Missing;
        if (m_program == BinaryId::None && isPythonLibrary(edge.name))
            return Edge::State::Assumed;
        // delocate's folder belongs to the wheel that names it.
        const bool isElsewhere = !edge.name.contains(".dylibs/") && mayComeFromElsewhere(catalog(), edge.name);
        const bool isNearUnknownProgram = m_program == BinaryId::None && edge.name.starts_with("@executable_path");
        return isElsewhere || isNearUnknownProgram ? Edge::State::Unknown : Edge::State::Missing;
    }

    void joinGroup(BinaryId binary, Loading& loading) const
    {
        if (!std::ranges::contains(loading.load.group, binary, &LoadedObject::binary))
            loading.load.group.push_back(findHeld(binary));
    }

    void addToGroup(Edge& edge, BinaryId loadedBy, const std::string& unsignedMessage, Loading& loading) const
    {
        for (const auto* image : loading.images) {
            if (catalog().sameFile(image->binary, edge.target)) {
                edge.target = image->binary;
                return joinGroup(edge.target, loading);
            }
        }
        const auto& binary = facts(edge.target);
        const auto& path = binary.machO.isStub ? edge.candidates.back().path : catalog().path(edge.target);
        const auto object = std::make_shared<LoadedObject>(LoadedObject{edge.target, loadedBy, path});
        loading.load.group.push_back(object);
        loading.fresh.push_back(object);
        loading.images.push_back(object.get());

        // Only Apple silicon insists on a signature. A wrong hash is the kernel's to find, when it reads that page.
        const auto signature = binary.machO.signature;
        if (binary.defect != Defect::None)
            object->unknown = fmt::format("{} could not be read: {}", fileName(path), binary.defectDetail);
        else if (binary.machine == Machine::Arm64 && !binary.machO.isStub && signature != MachOFacts::Signature::Valid)
            addFailure(
                loading, object.get(),
                {.kind = Failure::Kind::Signature,
                 .file = edge.target,
                 .name = edge.name,
                 .message = signature == MachOFacts::Signature::None ? unsignedMessage : std::string(killedMessage)});
    }

    static void addFailure(Loading& loading, LoadedObject* object, const Failure& failure)
    {
        loading.load.failures.push_back(failure);
        if (object)
            object->failures.push_back(failure);
    }

    void bind(const Binder& binder, LoadedObject& object, Loading& loading) const
    {
        using State = Binding::State;
        for (const auto& symbol : facts(object.binary).imports) {
            auto& state = object.bindings.emplace_back(binder.resolve(object, symbol)).state;
            if (symbol.weak && (state == State::Unresolved || state == State::Unknown))
                state = State::WeakNull;
            else if (symbol.lazy && loading.lazy && state == State::Unresolved)
                state = State::Deferred;
            if (state == State::Unknown && symbol.library < 0 && object.unknown.empty())
                object.unknown = fmt::format("{} may come from a library that is not in the target", symbol.name);
            if (state != State::Unresolved)
                continue;
            const auto* expected = binder.expectedIn(object, symbol);
            addFailure(loading, &object,
                       {.kind = Failure::Kind::SymbolMissing,
                        .requester = object.binary,
                        .file = expected ? expected->binary : BinaryId::None,
                        .name = std::string(symbol.name),
                        .message = loading.prefix + symbolMessage(catalog(), symbol, object, expected)});
        }
    }

    Load finish(Loading& loading, BinaryId toHide, bool keepOnFailure)
    {
        auto& load = loading.load;
        for (const auto* image : loading.images)
            if (image->binary != toHide && !std::ranges::contains(m_hidden, image->binary))
                load.scope.push_back(image->binary);
        const Binder binder(catalog(), loading.images, load.scope, m_program);
        for (const auto& object : loading.fresh)
            bind(binder, *object, loading);
        if (settle(load, loading.fresh, keepOnFailure) && toHide != BinaryId::None)
            m_hidden.push_back(toHide);
        return std::move(load);
    }

    Locator m_locator;
    BinaryId m_program = BinaryId::None;
    std::vector<BinaryId> m_hidden; // from flat lookups
};

} // namespace

std::unique_ptr<Process> makeDyldProcess(Catalog& catalog)
{
    return std::make_unique<DyldProcess>(catalog);
}

} // namespace ldscope
