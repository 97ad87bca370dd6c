#include "core/report/symbol_reports.h"

#include "core/load_text/load_text.h"
#include "core/names/demangle.h"
#include "core/search/symbol_story.h"

#include <nlohmann/json.hpp>

#include <utility>

namespace ldscope {
namespace {

Strings filesWith(const SymbolIndex& index, SymbolId id, std::uint8_t trait)
{
    Strings paths;
    BinaryId last = BinaryId::None;
    for (const SymbolUse& use : index.uses(id))
        if ((use.traits & trait) != 0 && std::exchange(last, use.binary) != use.binary)
            paths.push_back(index.analysis().display(use.binary));
    return paths;
}

Json mentionJson(const Analysis& analysis, const SymbolMention& mention)
{
    return {{"path", analysis.display(mention.binary)},
            {"member", stringOrNull(mention.member)},
            {"version", stringOrNull(mention.version)},
            {"weak", mention.weak}};
}

} // namespace

Strings definersOf(const SymbolIndex& index, SymbolId id)
{
    return filesWith(index, id, SymbolTraits::defined);
}

Strings importersOf(const SymbolIndex& index, SymbolId id)
{
    return filesWith(index, id, SymbolTraits::imported);
}

Json toJson(const SymbolIndex& index, SymbolId id)
{
    const Analysis& analysis = index.analysis();
    const SymbolStory story = storyOf(index, id);
    Json definitions = Json::array();
    for (const SymbolDefinition& definition : story.definitions) {
        Json& entry = definitions.emplace_back(mentionJson(analysis, definition));
        entry["importers"] = definition.importers;
        entry["loses_to"] = pathOrNull(analysis, definition.losesTo);
    }
    Json imports = Json::array();
    for (const SymbolNeed& need : story.needs) {
        Json& entry = imports.emplace_back(mentionJson(analysis, need));
        entry["state"] = need.state ? Json(nameOf(*need.state)) : Json();
        entry["provider"] = pathOrNull(analysis, need.provider);
    }
    return {{"name", index.name(id)},
            {"demangled", demangle(index.name(id))},
            {"defined_by", definersOf(index, id)},
            {"needed_by", importersOf(index, id)},
            {"definitions", std::move(definitions)},
            {"imports", std::move(imports)},
            {"nearest", stringOrNull(story.nearest)}};
}

Json toJson(std::string_view name, const Anatomy& anatomy)
{
    Json parts = Json::array();
    for (const NamePart& part : anatomy.parts)
        parts.push_back(
            {{"text", part.text},
             {"meaning", part.meaning},
             {"kind", nameOf(part.kind)},
             {"signature", part.signature.empty() ? Json() : Json{part.signature.begin, part.signature.end}}});
    return {{"name", name},
            {"demangled", anatomy.demangled},
            {"readable", readableName(undecorated(name))},
            {"complete", anatomy.complete()},
            {"parts", std::move(parts)}};
}

std::string csvField(std::string_view text)
{
    const std::string plain = printable(text);
    const std::string_view start = trim(plain).substr(0, 1);
    const bool isFormula = !start.empty() && std::string_view("=+-@").contains(start);
    return (isFormula ? "\"'" : "\"") + replaceAll(plain, "\"", "\"\"") + '"';
}

std::string symbolsCsv(const SymbolIndex& index, std::span<const SymbolId> symbols, const Job& job)
{
    std::string csv = "name,demangled,defined_by,needed_by,unresolved_in\r\n";
    // No separator that a spreadsheet may split cells at, since what follows it could start a formula.
    const auto files = [&](SymbolId id, std::uint8_t trait) {
        return csvField(join(filesWith(index, id, trait), " | "));
    };
    for (std::size_t done = 0; done < symbols.size() && !job.stopped(); ++done) {
        const SymbolId id = symbols[done];
        if (done % 1024 == 0)
            job.report("Writing CSV", done, symbols.size());
        csv += join({csvField(index.name(id)), csvField(demangle(index.name(id))), files(id, SymbolTraits::defined),
                     files(id, SymbolTraits::imported), files(id, SymbolTraits::unresolved)},
                    ",")
            + "\r\n";
    }
    return csv;
}

} // namespace ldscope
