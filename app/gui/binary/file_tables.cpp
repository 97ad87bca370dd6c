#include "app/gui/binary/file_tables.h"

#include "core/names/demangle.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace ldscope::gui {
namespace {

using enum Column::Style;

Location linkTo(const Analysis& analysis, BinaryId file)
{
    return file == BinaryId::None ? Location{} : Location::ofFile(analysis.display(file));
}

Cell fileCell(const Analysis& analysis, BinaryId file)
{
    return {analysis.display(file), linkTo(analysis, file)};
}

// What went well stays unmarked, so that trouble stands out.
Cell outcomeCell(const OutcomeText& outcome, Location link = {})
{
    using enum Cell::Tone;
    const auto tone = std::array{Muted, Muted, Plain, Warning, Bad}.at(std::to_underlying(outcome.tone));
    return {outcome.text, std::move(link), tone, outcome.explanation};
}

Cell notLoaded()
{
    return {.text = "not loaded", .tone = Cell::Tone::Muted};
}

Cell symbolCell(std::string_view name, const std::string& inFile)
{
    const std::string readable = readableName(name);
    return {readable, Location::ofSymbol(name, inFile), Cell::Tone::Plain,
            readable == name ? "" : readable + "\n\n" + std::string(name)};
}

Cell kindCell(SymbolType type, bool weak)
{
    static constexpr std::array names{"symbol", "function", "data", "thread-local", "indirect function"};
    return {.text = std::string(weak ? "weak " : "") + names.at(std::to_underlying(type)), .tone = Cell::Tone::Muted};
}

Cell dependencyName(const Binary& facts, std::size_t row)
{
    static constexpr std::array kinds{"", " (weak)", " (re-exported)", " (upward)", " (delay-loaded)"};
    return {facts.dependencies[row].name + kinds.at(std::to_underlying(facts.dependencies[row].kind))};
}

Cell usersCell(const Analysis& analysis, const Binary& facts, std::uint32_t row, const Usage& usage)
{
    if (const std::uint32_t forward = facts.exports[row].forward; forward != 0 && forward <= facts.forwards.size())
        return {.text = "forwards to " + facts.forwards[forward - 1].library, .tone = Cell::Tone::Muted};
    const auto users = usage.importers.find(row);
    if (users == usage.importers.end())
        return {};
    Strings names;
    for (const BinaryId user : users->second)
        names.emplace_back(shortName(analysis, user));
    return {listInWords(names, 1), linkTo(analysis, users->second.front()), Cell::Tone::Plain, listInWords(names, 20)};
}

Cell fileVerdictCell(const BinaryResult& file)
{
    using enum Cell::Tone;
    if (file.role == Role::Archive)
        return {"never loaded", {}, Muted, file.reason};
    return {std::string(nameOf(file.verdict)),
            {},
            std::array{Good, Bad, Warning}.at(std::to_underlying(file.verdict)),
            file.reason};
}

} // namespace

LinkTable* makeDependencyTable()
{
    return new LinkTable("Dependencies", {{"Needs", 3}, {"Gets", 5, Path}, {"Why", 4}});
}

LinkTable* makeImportTable()
{
    return new LinkTable("Imports", {{"Symbol", 11, Code}, {"Provider", 5}, {"Version", 3}, {"Kind", 3}});
}

LinkTable* makeExportTable()
{
    return new LinkTable("Exports", {{"Symbol", 11, Code}, {"Used by", 4}, {"Version", 3}, {"Kind", 3}});
}

LinkTable* makeDependentTable()
{
    return new LinkTable("Dependents", {{"File", 6, Path}, {"Finds it by", 4}, {"Symbols taken", 2}});
}

LinkTable* makeFileTable()
{
    return new LinkTable("Binaries", {{"File", 6, Path}, {"Role", 1}, {"Verdict", 1}});
}

TableRows dependencyRows(const AnalysisPtr& analysis, BinaryId id)
{
    const BinaryResult* const file = &analysis->binary(id);
    const std::size_t edges = file->object ? file->object->edges.size() : 0;
    return {std::max(edges, file->facts->dependencies.size()), [=](std::size_t row, int column) -> Cell {
                if (column == 0)
                    return row < file->facts->dependencies.size()
                        ? dependencyName(*file->facts, row)
                        : Cell{file->object->edges[row].name + " (forwarded to)"};
                if (row >= edges)
                    return column == 2 ? notLoaded() : Cell{};
                const OutcomeText outcome = outcomeOf(*analysis, file->object->edges[row]);
                if (column == 2)
                    return outcomeCell(outcome);
                return outcome.file == BinaryId::None ? Cell{} : fileCell(*analysis, outcome.file);
            }};
}

TableRows importRows(const AnalysisPtr& analysis, BinaryId id)
{
    const BinaryResult* const file = &analysis->binary(id);
    const auto order = std::make_shared<std::vector<std::size_t>>(file->facts->imports.size());
    const bool bound = file->object && file->object->bindings.size() == order->size();
    std::iota(order->begin(), order->end(), 0U);
    if (bound)
        for (const auto state : {Binding::State::Unknown, Binding::State::Deferred, Binding::State::Unresolved})
            std::ranges::stable_partition(*order,
                                          [&](std::size_t at) { return file->object->bindings[at].state == state; });
    return {order->size(), [=, path = analysis->display(id)](std::size_t row, int column) -> Cell {
                const std::size_t index = order->at(row);
                const Import& symbol = file->facts->imports[index];
                if (column == 0)
                    return symbolCell(symbol.name, path);
                if (column == 2)
                    return {std::string(file->facts->versionName(symbol.version))};
                if (column == 3)
                    return kindCell(symbol.type, symbol.weak);
                if (!bound)
                    return notLoaded();
                const OutcomeText outcome = outcomeOf(*analysis, *file->object, index);
                return outcomeCell(outcome, linkTo(*analysis, outcome.file));
            }};
}

TableRows exportRows(const AnalysisPtr& analysis, BinaryId id, const UsagePtr& usage)
{
    const Binary* const facts = analysis->binary(id).facts.get();
    return {facts->exports.size(), [=, path = analysis->display(id)](std::size_t row, int column) -> Cell {
                const Export& symbol = facts->exports[row];
                if (column == 0)
                    return symbolCell(symbol.name, path);
                if (column == 1)
                    return usersCell(*analysis, *facts, static_cast<std::uint32_t>(row), *usage);
                if (column == 2)
                    return {std::string(facts->versionName(symbol.version)) + (symbol.hidden ? " (old)" : "")};
                return kindCell(symbol.type, symbol.weak);
            }};
}

TableRows dependentRows(const AnalysisPtr& analysis, const UsagePtr& usage)
{
    return {usage->dependents.size(), [=](std::size_t row, int column) -> Cell {
                const Dependent& dependent = usage->dependents[row];
                if (column == 0)
                    return fileCell(*analysis, dependent.file);
                if (column == 2)
                    return {std::to_string(dependent.symbols)};
                if (!dependent.edge)
                    return {"its scope",
                            {},
                            Cell::Tone::Muted,
                            "It does not ask for this file, but finds it in its scope."};
                return outcomeCell(outcomeOf(*analysis, *dependent.edge));
            }};
}

TableRows fileRows(const AnalysisPtr& analysis, PackageId package)
{
    std::vector<BinaryId> files = analysis->ids();
    std::erase_if(files, [&](BinaryId id) { return analysis->binary(id).package != package; });
    std::ranges::stable_partition(files, [&](BinaryId id) { return analysis->binary(id).verdict == Verdict::Fails; });
    return {files.size(), [analysis, files](std::size_t row, int column) -> Cell {
                const BinaryResult& file = analysis->binary(files[row]);
                if (column == 0)
                    return fileCell(*analysis, files[row]);
                return column == 1 ? Cell{std::string(nameOf(file.role))} : fileVerdictCell(file);
            }};
}

} // namespace ldscope::gui
