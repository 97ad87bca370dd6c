#include "core/graph/scope.h"
#include "core/report/dot.h"
#include "tests/support/workshop.h"

#include <QTest>

#include <algorithm>

using namespace ldscope;

namespace {

// From "a>b b>c". A node's package is its first letter, upper case marks a module, and "libc" is the system's.
Graph graphOf(std::string_view edges)
{
    Graph graph;
    const auto node = [&](std::string_view key) {
        if (!graph.find(key)) {
            const bool isModule = key.front() < 'a';
            graph.nodes.push_back({.key = std::string(key),
                                   .label = std::string(key),
                                   .group = lowercase(key.substr(0, 1)),
                                   .kind = isModule ? NodeKind::Module : NodeKind::Library,
                                   .system = key == "libc",
                                   .entry = isModule});
        }
        return *graph.find(key);
    };
    for (const auto edge : split(edges, ' ')) {
        const auto ends = split(edge, '>');
        const auto from = node(ends[0]);
        graph.edges.push_back({.from = from, .to = node(ends[1]), .links = {graph.edges.size()}});
    }
    return graph;
}

std::string edgesOf(const Graph& graph)
{
    Strings edges;
    for (const auto& edge : graph.edges)
        edges.push_back(graph.nodes[edge.from].label + ">" + graph.nodes[edge.to].label);
    return join(edges, " ");
}

} // namespace

class ScopeTest : public QObject {
    Q_OBJECT
private slots:
    void focusFollowsTheDirectionToTheDepth()
    {
        const auto graph = graphOf("A>b b>c c>d d>e X>d");
        QCOMPARE(edgesOf(applyScope(graph, {.focus = "c"})), "c>d d>e");
        QCOMPARE(edgesOf(applyScope(graph, {.focus = "c", .direction = Direction::NeededBy})), "A>b b>c");
        const auto near = applyScope(graph, {.focus = "c", .depth = 1, .direction = Direction::Both});
        QCOMPARE(edgesOf(near), "b>c c>d");
        QCOMPARE(near.nodes[*near.find("d")].beyond, 1);
        QCOMPARE(near.nodes[*near.find("c")].beyond, 0);
    }

    void aSystemLibraryInAFailureIsNeverHidden()
    {
        auto graph = graphOf("A>b A>libc");
        QCOMPARE(edgesOf(applyScope(graph, {.hideSystem = true})), "A>b");
        graph.edges[1].health = Health::Broken;
        QCOMPARE(edgesOf(applyScope(graph, {.hideSystem = true})), "A>b A>libc");
    }

    void impliedEdgesGoUnlessTheyMatter()
    {
        auto graph = graphOf("A>b b>c A>c");
        QCOMPARE(edgesOf(withoutImpliedEdges(graph)), "A>b b>c");
        QCOMPARE(edgesOf(withoutImpliedEdges(graph, {"A", "c"})), "A>b b>c A>c");
        graph.edges[2].health = Health::Broken;
        QCOMPARE(edgesOf(withoutImpliedEdges(graph)), "A>b b>c A>c");
        // Each edge into the cycle is implied by the other, so one must stay.
        QCOMPARE(edgesOf(withoutImpliedEdges(graphOf("A>b A>c b>c c>b"))), "A>c b>c c>b");
    }

    void packagesFoldAndExpand()
    {
        auto graph = graphOf("A1>b1 A2>b2 b1>b2");
        graph.nodes[0].health = graph.edges[0].health = Health::Broken;
        const auto folded = applyScope(graph, {.byPackage = true});
        QCOMPARE(edgesOf(folded), "a>b");
        QCOMPARE(folded.nodes[0].detail, "2 files, 1 failing");
        QCOMPARE(folded.edges[0].health, Health::Broken);
        QCOMPARE(folded.edges[0].links, (std::vector<std::size_t>{0, 1}));
        QCOMPARE(edgesOf(applyScope(graph, {.byPackage = true, .expanded = {"b"}})), "a>b1 a>b2 b1>b2");
    }

    void aFocusReachesOnlyTheFilesThatItNeeds()
    {
        QCOMPARE(edgesOf(applyScope(graphOf("A>b1 b2>c"), {.focus = "A", .byPackage = true})), "A>b");
    }

    void aDeepFocusOpensWithItsFarPackagesFolded()
    {
        std::string edges = "A>b1 b1>b2";
        for (int index = 0; index < 80; ++index)
            edges += " b2>c" + std::to_string(index);
        const auto graph = graphOf(edges);
        QCOMPARE(edgesOf(applyScope(graph, scopeAround(graph, "A"))), "A>b1 b1>b2 b2>c");
    }

    void aLargeGraphOpensOnFewNodes()
    {
        Strings edges;
        for (int index = 0; index < 400; ++index)
            edges.push_back(QString("%1%2>z").arg(QChar('A' + index % 8)).arg(index).toStdString());
        const auto graph = graphOf(join(edges, " "));
        QCOMPARE(applyScope(graph, overviewScope(graph)).nodes.size(), 9);
        QCOMPARE(applyScope(graph, scopeAround(graph, "z")).nodes.size(), 9);
        QCOMPARE(edgesOf(applyScope(graph, scopeAround(graph, "A0"))), "A0>z");
    }

    void findPutsTheExactNameFirst()
    {
        QCOMPARE(findNodes(graphOf("libz2>libz libz>other"), " LIBZ "), (std::vector<std::size_t>{1, 0}));
    }

    void graphvizReadsNamesAsPlainText()
    {
        const auto dot = test::toolchainProgram("dot");
        if (!dot.contains('/'))
            QSKIP("Graphviz's dot is not in the toolchain");
        auto graph = graphOf("A>b");
        graph.nodes[1].label = "x\"]; y [label=\\N &lt;";
        const auto svg = test::Workshop().run({dot, "-Tsvg"}, {}, toDot(graph));
        QCOMPARE(svg.exitCode, 0);
        QCOMPARE(QByteArray(svg.out).count("class=\"node\""), 2);
        QVERIFY2(svg.out.contains("x&quot;]; y [label=\\N &amp;lt;"), svg.out.c_str());
    }
};

QTEST_APPLESS_MAIN(ScopeTest)
#include "scope_test.moc"
