#include "app/gui/compare/diff_rows.h"

#include "core/base/paths.h"
#include "core/compare/wording.h"

#include <algorithm>
#include <ranges>

namespace ldscope::gui {
namespace {

using RowKind = DiffRow::Kind;

bool differs(const DiffRow& row)
{
    return row.change != Change::Same;
}

void addGroup(DiffRow& parent, const std::string& title, std::vector<DiffRow> children)
{
    if (children.empty())
        return;
    const auto count = static_cast<std::size_t>(std::ranges::count_if(children, differs));
    const DiffRow::Side side{title, count == 0 ? "" : counted(count, "difference")};
    parent.children.push_back({.change = count == 0 ? Change::Same : Change::Changed,
                               .sides = {side, side},
                               .file = parent.file,
                               .children = std::move(children)});
}

class TreeMaker {
public:
    TreeMaker(const Comparison& comparison, const ExportsByFile& exports)
        : m_comparison(comparison)
        , m_good(*comparison.good)
        , m_broken(*comparison.broken)
        , m_exports(exports)
    {
        for (const Finding& finding : m_broken.findings)
            for (const FindingSymbol& symbol : finding.symbols)
                m_nearest.emplace(symbol.name, symbol.nearest);
    }

    DiffRow root() const
    {
        DiffRow top;
        std::vector<DiffRow> rows;
        rows.reserve(m_comparison.properties.size());
        for (const PropertyPair& property : m_comparison.properties)
            rows.push_back({RowKind::Property,
                            property.change,
                            {{{property.good.empty() ? "" : property.name, property.good},
                              {property.broken.empty() ? "" : property.name, property.broken}}}});
        addGroup(top, "Interpreter, variables and runtimes", std::exchange(rows, {}));
        for (const PackagePair& package : m_comparison.packages)
            top.children.push_back(packageRow(package));
        for (std::size_t i = 0; i < m_comparison.files.size(); ++i)
            if (m_comparison.files[i].package == noPair)
                rows.push_back(fileRow(i));
        addGroup(top, "Files of no package", std::move(rows));
        return top;
    }

private:
    DiffRow packageRow(const PackagePair& pair) const
    {
        const auto [was, is] = versionsOf(pair);
        DiffRow row{RowKind::Package, pair.change};
        if (pair.good != nullptr)
            row.sides[0] = {pair.good->name, was};
        if (pair.broken != nullptr)
            row.sides[1] = {pair.broken->name, is};
        for (const std::size_t file : pair.files) {
            const DiffRow& child = row.children.emplace_back(fileRow(file));
            for (std::size_t side = 0; side < 2; ++side)
                row.sides.at(side).fails |= child.sides.at(side).fails;
            if (differs(child) && !differs(row))
                row.change = Change::Changed;
        }
        return row;
    }

    static DiffRow::Side fileSide(const Analysis& side, BinaryId id)
    {
        if (id == BinaryId::None)
            return {};
        const BinaryResult& file = side.binary(id);
        // Within its package, a module's path from site-packages says enough.
        std::string name = side.display(id);
        for (const std::string& site : side.environment.sitePackages)
            if (isInside(file.path, site))
                name = relativeTo(file.path, site);
        return {std::move(name), std::string(nameOf(file.verdict)), file.verdict == Verdict::Fails};
    }

    DiffRow fileRow(std::size_t index) const
    {
        const FilePair& file = m_comparison.files[index];
        DiffRow row{RowKind::File,
                    file.change == Change::Same && file.differs() ? Change::Changed : file.change,
                    {fileSide(m_good, file.good), fileSide(m_broken, file.broken)},
                    index};
        if (file.good == BinaryId::None || file.broken == BinaryId::None)
            return row;
        addGroup(row, "Dependencies", dependencyRows(index));
        addGroup(row, "Imports", importRows(index));
        addGroup(row, "Exports", exportRows(index));
        return row;
    }

    std::vector<DiffRow> dependencyRows(std::size_t index) const
    {
        const FilePair& file = m_comparison.files[index];
        const ObjectPtr& was = m_good.binary(file.good).object;
        const ObjectPtr& is = m_broken.binary(file.broken).object;
        if (!was || !is)
            return {};
        const auto sideOf = [](const Analysis& side, const Edge* edge) {
            return edge == nullptr ? DiffRow::Side()
                                   : DiffRow::Side{edge->name, whereEdgeEnds(side, *edge), edge->broken()};
        };
        const auto twins = pairEdges(*was, *is);
        std::vector<DiffRow> rows;
        for (std::size_t i = 0; i < twins.size(); ++i) {
            const Edge* const edge = &is->edges[i];
            auto change = twins[i] == nullptr ? Change::Added : Change::Same;
            if (std::ranges::contains(file.reroutes, edge, &Reroute::broken)
                || (twins[i] != nullptr && fileName(twins[i]->name) != fileName(edge->name)))
                change = Change::Changed;
            rows.push_back({RowKind::Dependency, change, {sideOf(m_good, twins[i]), sideOf(m_broken, edge)}, index});
        }
        for (const Edge& edge : was->edges)
            if (!std::ranges::contains(twins, &edge))
                rows.push_back({RowKind::Dependency, Change::Removed, {sideOf(m_good, &edge), {}}, index});
        return rows;
    }

    std::vector<DiffRow> importRows(std::size_t index) const
    {
        const FilePair& file = m_comparison.files[index];
        const auto nearestTo = [this](std::string_view name) {
            const auto found = m_nearest.find(name);
            return found == m_nearest.end() ? std::string() : found->second;
        };
        std::vector<DiffRow> rows;
        if (const ObjectPtr& object = m_broken.binary(file.broken).object; object && file.change != Change::Same)
            for (const Failure& failure : object->failures)
                if (failure.kind == Failure::Kind::SymbolMissing
                    && !m_good.binary(file.good).facts->importsSymbol(failure.name))
                    rows.push_back({RowKind::Import,
                                    Change::Added,
                                    {{{}, {failure.name, "from nothing", true}}},
                                    index,
                                    nearestTo(failure.name)});
        for (const auto& [symbol, was, is] : file.rebindings)
            rows.push_back({RowKind::Import,
                            Change::Changed,
                            {{{std::string(symbol), "from " + providerName(m_good, was)},
                              {std::string(symbol), "from " + providerName(m_broken, is), is == BinaryId::None}}},
                            index,
                            is == BinaryId::None ? nearestTo(symbol) : ""});
        return rows;
    }

    std::vector<DiffRow> exportRows(std::size_t index) const
    {
        std::vector<DiffRow> rows;
        for (const ExportChange& change : m_exports[index]) {
            Strings files;
            for (const std::string& path : change.neededBy)
                files.emplace_back(fileName(path));
            rows.push_back({RowKind::Export,
                            change.change(),
                            {{{std::string(change.good), files.empty() ? "" : "still needed by " + listInWords(files),
                               !files.empty()},
                              {std::string(change.broken)}}},
                            index});
        }
        return rows;
    }

    const Comparison& m_comparison;
    const Analysis& m_good;
    const Analysis& m_broken;
    const ExportsByFile& m_exports;
    StringMap<std::string> m_nearest;
};

// What matches stays with all that is in it, and so does the way there.
void prune(DiffRow& row, bool onlyDifferences, std::string_view text)
{
    std::erase_if(row.children, [&](const DiffRow& child) { return onlyDifferences && !differs(child); });
    const auto matches = [&](const DiffRow& child) {
        return text.empty() || (child.kind != RowKind::Group && std::ranges::any_of(child.sides, [&](const auto& side) {
                                    return lowercase(side.name).contains(text);
                                }));
    };
    for (DiffRow& child : row.children)
        prune(child, onlyDifferences, matches(child) ? "" : text);
    std::erase_if(row.children, [&](const DiffRow& child) { return child.children.empty() && !matches(child); });
}

void linkParents(DiffRow& row)
{
    for (DiffRow& child : row.children) {
        child.parent = &row;
        linkParents(child);
    }
}

} // namespace

ExportsByFile allExportChanges(const Comparison& comparison, const Job& job)
{
    ExportsByFile exports(comparison.files.size());
    parallelFor(
        exports.size(), [&](std::size_t i) { exports[i] = exportChanges(comparison, comparison.files[i], job); },
        job.stop);
    return exports;
}

DiffTree makeDiffTree(const Comparison& comparison, const ExportsByFile& exports, const DiffFilter& filter)
{
    auto root = std::make_shared<DiffRow>(TreeMaker(comparison, exports).root());
    prune(*root, filter.onlyDifferences, lowercase(trim(filter.text)));
    linkParents(*root);
    return root;
}

} // namespace ldscope::gui
