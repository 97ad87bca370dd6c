#include "core/inspect/replay.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace ldscope {
namespace {

// A Load lists every failure, but a real loader stops at its first. So does this.
class Recorder {
public:
    explicit Recorder(Replay& replay)
        : m_replay(replay)
        , m_load(*replay.load)
        , m_failure(m_load.failures.empty() ? nullptr : &m_load.failures.front())
    {
        // A file that failed earlier was unloaded, and is loaded afresh.
        for (const ObjectPtr& object : m_load.group)
            if (object->fails || !std::ranges::contains(m_load.before, object))
                m_fresh.push_back(object.get());
    }

    void record()
    {
        inheritScope();
        beginStage({Step::Kind::Start});
        if (!failsWith(Failure::Kind::ForeignAbiTag) && mapFiles() && !failsBeforeBinding())
            bindFiles();
        beginStage({m_failure != nullptr ? Step::Kind::Fail : Step::Kind::Finish});
    }

private:
    bool failsWith(Failure::Kind kind) const { return m_failure != nullptr && m_failure->kind == kind; }

    bool failsBeforeBinding() const
    {
        using enum Failure::Kind;
        return std::ranges::any_of(std::array{LibraryMissing, FileRejected, VersionMissing, ExecutableStack, Signature},
                                   [this](Failure::Kind kind) { return failsWith(kind); });
    }

    bool isTheFailure(const LoadedObject* requester, std::string_view name) const
    {
        return m_failure != nullptr && m_failure->name == name
            && m_failure->requester == (requester != nullptr ? requester->binary : BinaryId::None);
    }

    void add(Step step)
    {
        step.scopeSize = m_replay.scope.size();
        m_replay.steps.push_back(step);
    }

    void beginStage(const Step& step)
    {
        m_replay.stages.push_back(m_replay.steps.size());
        add(step);
    }

    void inheritScope()
    {
        for (const BinaryId id : m_load.scope) {
            if (id == m_load.request.target || !std::ranges::contains(m_load.before, id, &LoadedObject::binary))
                break;
            m_replay.scope.push_back(id);
        }
        m_replay.inherited = m_replay.scope.size();
    }

    void addToScope(BinaryId id, bool asStage)
    {
        const ObjectPtr object = m_load.find(id);
        if (!object || std::ranges::contains(m_replay.scope, id))
            return;
        m_replay.scope.push_back(id);
        if (asStage)
            beginStage({Step::Kind::Add, object.get()});
        else
            add({Step::Kind::Add, object.get()});
    }

    void widenScope(BinaryId id)
    {
        if (!m_load.find(id) || std::ranges::contains(m_replay.scope, id))
            return;
        if (m_replay.steps[m_replay.stages.back()].kind != Step::Kind::Widen)
            beginStage({Step::Kind::Widen});
        addToScope(id, false);
    }

    // Whether the load goes on.
    bool request(const LoadedObject* requester, const Edge& edge)
    {
        beginStage({Step::Kind::Request, requester, &edge});
        for (std::size_t index = 0; index < edge.candidates.size(); ++index)
            add({Step::Kind::Try, requester, &edge, index});
        if (edge.state == Edge::State::Resolved)
            addToScope(edge.target, false);
        return !edge.broken() || !isTheFailure(requester, edge.name);
    }

    // Preloaded files are in the group though no search by another file found them.
    void addPreloads()
    {
        std::unordered_set<BinaryId> searchedFor{m_load.request.target};
        for (const ObjectPtr& object : m_load.group)
            for (const Edge& edge : object->edges)
                if (!edge.candidates.empty() && edge.candidates.back().rule != SearchRule::AlreadyLoaded)
                    searchedFor.insert(edge.target);
        for (const LoadedObject* const object : m_fresh)
            if (m_load.before.empty() && !searchedFor.contains(object->binary))
                addToScope(object->binary, true);
    }

    bool mapFiles()
    {
        if (!request(nullptr, m_load.request))
            return false;
        addPreloads();
        for (const ObjectPtr& object : m_load.group) {
            const bool fresh = std::ranges::contains(m_fresh, object.get());
            for (const Edge& edge : object->edges) {
                if (fresh && !request(object.get(), edge))
                    return false;
                if (!fresh && edge.state == Edge::State::Resolved)
                    widenScope(edge.target);
            }
        }
        return true;
    }

    std::vector<const LoadedObject*> dependenciesFirst() const
    {
        std::unordered_map<BinaryId, const LoadedObject*> unvisited;
        for (const LoadedObject* const object : m_fresh)
            unvisited.emplace(object->binary, object);
        std::vector<const LoadedObject*> order;
        std::vector<std::pair<const LoadedObject*, std::size_t>> path;
        const auto enter = [&](BinaryId id) {
            if (const auto node = unvisited.extract(id))
                path.emplace_back(node.mapped(), 0);
        };
        for (const LoadedObject* const root : std::views::reverse(m_fresh)) {
            enter(root->binary);
            while (!path.empty()) {
                const auto [object, next] = path.back();
                if (next == object->edges.size()) {
                    order.push_back(object);
                    path.pop_back();
                } else {
                    ++path.back().second;
                    enter(object->edges[next].target);
                }
            }
        }
        return order;
    }

    void bindFiles()
    {
        for (const LoadedObject* const object : dependenciesFirst())
            if (!object->bindings.empty() && !bind(*object))
                return;
    }

    // Whether the load goes on.
    bool bind(const LoadedObject& object)
    {
        const Binary& facts = *m_replay.analysis->binary(object.binary).facts;
        beginStage({Step::Kind::Bind, &object});
        // An ELF loader relocates data before calls.
        for (const bool calls : {false, true}) {
            for (std::size_t index = 0; index < object.bindings.size(); ++index) {
                const Import& symbol = facts.imports[index];
                if (calls != (facts.format == Format::Elf && symbol.lazy))
                    continue;
                add({Step::Kind::Lookup, &object, nullptr, index});
                if (object.bindings[index].state == Binding::State::Unresolved && isTheFailure(&object, symbol.name))
                    return false;
            }
        }
        return !failsWith(Failure::Kind::StaticTls) || m_failure->requester != object.binary;
    }

    Replay& m_replay;
    const Load& m_load;
    const Failure* m_failure;
    std::vector<const LoadedObject*> m_fresh;
};

} // namespace

std::size_t Replay::stageOf(std::size_t step) const
{
    return static_cast<std::size_t>(std::ranges::upper_bound(stages, step) - stages.begin()) - 1;
}

std::size_t Replay::endOf(std::size_t stage) const
{
    return stage + 1 < stages.size() ? stages[stage + 1] : steps.size();
}

Replay replayLoad(AnalysisPtr analysis, BinaryId file)
{
    Replay replay{.file = file, .load = analysis->binary(file).load};
    replay.analysis = std::move(analysis);
    if (replay.load)
        Recorder(replay).record();
    return replay;
}

} // namespace ldscope
