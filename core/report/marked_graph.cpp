#include "core/report/marked_graph.h"

#include "core/compare/wording.h"
#include "core/graph/file_graph.h"
#include "core/graph/scope.h"

#include <array>
#include <set>

namespace ldscope {
namespace {

Mark markOf(Change change)
{
    static constexpr std::array marks{Mark::None, Mark::Added, Mark::Removed, Mark::Changed};
    return marks.at(std::to_underlying(change));
}

void markNodes(const Comparison& comparison, Graph& graph)
{
    for (auto& node : graph.nodes) {
        if (node.binary == BinaryId::None)
            continue;
        const auto& file = comparison.files[comparison.brokenPair(node.binary)];
        node.mark = markOf(file.change);
        if (const auto phrases = differencesOf(comparison, file); !phrases.empty())
            node.note = join(phrases, "; ");
    }
}

// What is marked or broken, and with `neighbours`, what those need as well.
Graph around(const Graph& graph, bool neighbours)
{
    const auto standsOut = [](const auto& item) { return item.mark != Mark::None || item.health == Health::Broken; };
    std::vector<bool> keep;
    keep.reserve(graph.nodes.size());
    for (const auto& node : graph.nodes)
        keep.push_back(standsOut(node));
    for (const auto& edge : graph.edges) {
        const auto& [from, to] = std::tie(graph.nodes[edge.from], graph.nodes[edge.to]);
        const bool comesWithFile = edge.mark == from.mark && edge.health != Health::Broken;
        if ((standsOut(edge) && !comesWithFile && (!to.system || edge.health == Health::Broken))
            || (neighbours && !to.system && (standsOut(from) || standsOut(to))))
            keep[edge.from] = keep[edge.to] = true;
    }
    return withoutImpliedEdges(subgraph(graph, keep));
}

} // namespace

Graph markedGraph(const Comparison& comparison)
{
    auto graph = FileGraph(*comparison.broken).graph();
    const auto before = FileGraph(*comparison.good).graph();
    markNodes(comparison, graph);

    std::vector<std::size_t> places(before.nodes.size(), noPair); // of the good side's nodes, in `graph`
    for (std::size_t i = 0; i < before.nodes.size(); ++i) {
        auto node = before.nodes[i];
        if (node.binary == BinaryId::None) {
            places[i] = graph.find(node.key).value_or(noPair);
        } else if (const auto twin = comparison.files[comparison.goodPair(node.binary)].broken;
                   twin != BinaryId::None) {
            places[i] = std::to_underlying(twin);
        } else {
            places[i] = graph.nodes.size();
            node.mark = Mark::Removed;
            node.health = Health::Good;
            node.binary = BinaryId::None;
            graph.nodes.push_back(std::move(node));
        }
    }
    std::set<std::pair<std::size_t, std::size_t>> old;
    for (const auto& edge : before.edges)
        if (places[edge.from] != noPair && places[edge.to] != noPair)
            old.emplace(places[edge.from], places[edge.to]);
    for (auto& edge : graph.edges)
        if (old.erase({edge.from, edge.to}) == 0)
            edge.mark = Mark::Added;
    for (const auto& [from, to] : old)
        graph.edges.push_back({.from = from, .to = to, .mark = Mark::Removed});
    return graph;
}

Graph changedPart(const Graph& marked)
{
    constexpr std::size_t readableNodes = 24;
    const auto packages = applyScope(marked, {.byPackage = true});
    for (const auto* graph : {&marked, &packages})
        for (const bool neighbours : {true, false})
            if (auto part = around(*graph, neighbours); part.nodes.size() <= readableNodes)
                return part;
    return around(packages, false);
}

} // namespace ldscope
