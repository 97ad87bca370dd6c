#include "core/graph/scope.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace ldscope {
namespace {

constexpr std::size_t readableNodes = 24;
constexpr std::string_view packagePrefix = "package: ";
constexpr int deepestOpening = 6;

bool isAskedFor(const GraphNode& node, const GraphScope& scope)
{
    return node.key == scope.focus || std::ranges::contains(scope.pinned, node.key);
}

// A system library that takes part in a failure is the very thing to look at, so it stays.
Graph withoutSystem(const Graph& graph, const GraphScope& scope)
{
    std::vector<bool> keep;
    keep.reserve(graph.nodes.size());
    for (const auto& node : graph.nodes) {
        keep.push_back(!node.system || node.health == Health::Broken || node.mark != Mark::None
                       || isAskedFor(node, scope) || packageKey(node.group) == scope.focus);
    }
    for (const auto& edge : graph.edges) {
        if (edge.health == Health::Broken)
            keep[edge.from] = keep[edge.to] = true;
    }
    return subgraph(graph, keep);
}

void mergeEdges(const Graph& files, const std::vector<std::size_t>& moved, Graph& result)
{
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> known;
    for (const auto& edge : files.edges) {
        const auto from = moved[edge.from];
        const auto to = moved[edge.to];
        if (from == to)
            continue;
        const auto [slot, added] = known.try_emplace({from, to}, result.edges.size());
        if (added)
            result.edges.push_back({.from = from, .to = to, .mark = edge.mark, .label = edge.label});
        auto& merged = result.edges[slot->second];
        if (edge.health > merged.health)
            merged.label = edge.label;
        else if (edge.health == merged.health && !added)
            merged.label = edge.health == Health::Broken ? "broken" : "";
        merged.health = std::max(merged.health, edge.health);
        merged.mark = merged.mark == edge.mark ? edge.mark : Mark::Changed;
        merged.links.insert(merged.links.end(), edge.links.begin(), edge.links.end());
    }
}

Graph groupedByPackage(const Graph& files, const GraphScope& scope)
{
    struct Tally {
        std::size_t node = 0;
        std::size_t files = 0;
        std::size_t failing = 0;
    };
    Graph result{.boxedGroups = scope.expanded};
    std::map<std::string, Tally> packages;
    std::vector<std::size_t> moved;
    for (const auto& file : files.nodes) {
        if (file.group.empty() || std::ranges::contains(scope.expanded, file.group) || isAskedFor(file, scope)) {
            moved.push_back(result.nodes.size());
            result.nodes.push_back(file);
            continue;
        }
        const auto [slot, added] = packages.try_emplace(file.group, Tally{.node = result.nodes.size()});
        if (added) {
            result.nodes.push_back({.key = packageKey(file.group),
                                    .label = file.group,
                                    .group = file.group,
                                    .kind = NodeKind::Package,
                                    .mark = file.mark,
                                    .system = true});
        }
        auto& tally = slot->second;
        auto& package = result.nodes[tally.node];
        ++tally.files;
        tally.failing += file.health == Health::Broken ? 1 : 0;
        package.health = std::max(package.health, file.health);
        package.mark = package.mark == file.mark ? file.mark : Mark::Changed;
        package.system = package.system && file.system;
        package.beyond = std::max(package.beyond, file.beyond);
        package.entry = package.entry || file.entry;
        package.detail = counted(tally.files, "file");
        if (tally.failing > 0)
            package.detail += ", " + std::to_string(tally.failing) + " failing";
        moved.push_back(tally.node);
    }
    mergeEdges(files, moved, result);
    return result;
}

std::vector<std::size_t> startingNodes(const Graph& graph, const Adjacency& adjacency, const GraphScope& scope)
{
    const bool hasEntry = std::ranges::any_of(graph.nodes, &GraphNode::entry);
    std::vector<std::size_t> starts;
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
        const auto& node = graph.nodes[index];
        const bool isRoot =
            node.health == Health::Broken || (hasEntry ? node.entry : adjacency.incoming[index].empty());
        if (scope.focus.empty() ? isRoot : node.key == scope.focus || packageKey(node.group) == scope.focus)
            starts.push_back(index);
    }
    return starts;
}

Graph neighbourhood(Graph graph, const GraphScope& scope)
{
    const Adjacency adjacency(graph);
    std::vector<bool> keep(graph.nodes.size());
    std::vector<std::pair<std::size_t, std::size_t>> cut; // a node at the limit, and a neighbour past it
    const auto spread = [&](const std::vector<std::vector<std::size_t>>& edges, std::size_t GraphEdge::* end) {
        auto order = startingNodes(graph, adjacency, scope);
        std::vector<int> distance(graph.nodes.size(), -1);
        for (const auto node : order)
            distance[node] = 0;
        for (std::size_t at = 0; at < order.size(); ++at) {
            const auto node = order[at];
            keep[node] = true;
            for (const auto edge : edges[node]) {
                const auto next = graph.edges[edge].*end;
                if (scope.depth != GraphScope::anyDepth && distance[node] >= scope.depth) {
                    cut.emplace_back(node, next);
                } else if (distance[next] < 0) {
                    distance[next] = distance[node] + 1;
                    order.push_back(next);
                }
            }
        }
    };
    if (scope.focus.empty() || scope.direction != Direction::NeededBy)
        spread(adjacency.outgoing, &GraphEdge::to);
    if (!scope.focus.empty() && scope.direction != Direction::Needs)
        spread(adjacency.incoming, &GraphEdge::from);
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
        const bool opened = scope.focus.empty() && std::ranges::contains(graph.boxedGroups, graph.nodes[node].group);
        keep[node] = keep[node] || opened || isAskedFor(graph.nodes[node], scope);
    }
    for (const auto& [node, next] : cut)
        graph.nodes[node].beyond += keep[next] ? 0 : 1;
    return subgraph(graph, keep);
}

GraphScope deepestReadable(const Graph& files, GraphScope scope)
{
    const auto fits = [&](int depth) {
        auto trial = scope;
        trial.depth = depth;
        trial.hideImplied = false;
        return applyScope(files, trial).nodes.size() <= readableNodes;
    };
    if (fits(GraphScope::anyDepth))
        return scope;
    scope.depth = 1;
    while (scope.depth < deepestOpening && fits(scope.depth + 1))
        ++scope.depth;
    return scope;
}

GraphScope withFarPackagesFolded(const Graph& files, GraphScope scope)
{
    auto near = scope;
    near.depth = 1;
    for (const auto& node : applyScope(files, near).nodes) {
        if (node.key != scope.focus && !node.group.empty())
            addUnique(scope.expanded, node.group);
    }
    scope.byPackage = true;
    return scope;
}

} // namespace

std::string packageKey(std::string_view group)
{
    return std::string(packagePrefix) + std::string(group);
}

std::string groupOfKey(std::string_view key)
{
    return std::string(key.starts_with(packagePrefix) ? key.substr(packagePrefix.size()) : "");
}

Graph applyScope(const Graph& files, const GraphScope& scope)
{
    auto graph = scope.hideSystem ? withoutSystem(files, scope) : files;
    // A focus needs some files of a package, and not what the package's other files need.
    if (!scope.focus.empty())
        graph = neighbourhood(std::move(graph), scope);
    if (scope.byPackage)
        graph = groupedByPackage(graph, scope);
    if (scope.focus.empty() && scope.depth != GraphScope::anyDepth)
        graph = neighbourhood(std::move(graph), scope);
    if (scope.hideImplied)
        graph = withoutImpliedEdges(std::move(graph), scope.pinned);
    return graph;
}

GraphScope scopeAround(const Graph& files, std::string key)
{
    const auto node = files.find(key);
    GraphScope scope{.focus = std::move(key), .byPackage = !node, .hideSystem = true, .hideImplied = true};
    // What needs nothing is best seen with its users.
    if (applyScope(files, scope).nodes.size() == 1)
        scope.direction = Direction::Both;
    const auto limited = deepestReadable(files, scope);
    if (node && limited.depth != GraphScope::anyDepth) {
        const auto folded = withFarPackagesFolded(files, scope);
        if (applyScope(files, folded).nodes.size() <= readableNodes)
            return folded;
    }
    scope = limited;
    if (applyScope(files, scope).nodes.size() > 2 * readableNodes)
        scope.byPackage = true;
    return scope;
}

GraphScope overviewScope(const Graph& files)
{
    GraphScope scope{.hideSystem = true, .hideImplied = true};
    const auto own = static_cast<std::size_t>(std::ranges::count(files.nodes, false, &GraphNode::system));
    if (own <= readableNodes) {
        scope.hideSystem = files.nodes.size() > readableNodes / 2;
        return scope;
    }
    scope.byPackage = true;
    return deepestReadable(files, scope);
}

std::vector<std::size_t> findNodes(const Graph& graph, std::string_view text)
{
    const auto wanted = lowercase(trim(text));
    std::set<std::pair<int, std::size_t>> ranked;
    for (std::size_t index = 0; index < graph.nodes.size() && !wanted.empty(); ++index) {
        const auto& node = graph.nodes[index];
        const auto label = lowercase(node.label);
        if (label.contains(wanted))
            ranked.emplace(label == wanted ? 0 : 1, index);
        else if (lowercase(node.key).contains(wanted) || lowercase(node.group).contains(wanted))
            ranked.emplace(2, index);
    }
    return ranked | std::views::values | std::ranges::to<std::vector>();
}

} // namespace ldscope
