#include "core/diagnosis/catalogue.h"

#include "core/diagnosis/diagnosis.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace ldscope {
namespace {

const CatalogueEntry* findEntry(const std::vector<CatalogueEntry>& entries, std::string_view heading)
{
    const auto found = std::ranges::find(entries, heading, &CatalogueEntry::heading);
    return found == entries.end() ? nullptr : &*found;
}

const CatalogueEntry& mustFindEntry(const std::vector<CatalogueEntry>& entries, std::string_view heading)
{
    if (const auto* entry = findEntry(entries, heading))
        return *entry;
    throw std::logic_error("the catalogue has no entry named " + std::string(heading));
}

// "[Name: kind]", or any other heading in brackets.
CatalogueEntry parseHeading(std::string_view line)
{
    const auto parts = split(line.substr(1, line.size() - 2), ':');
    CatalogueEntry entry{.heading = parts.front()};
    if (parts.size() > 1) {
        entry.kind = findingKindNamed(trim(parts.back()));
        if (!entry.kind)
            throw std::logic_error("the catalogue names an unknown kind in " + std::string(line));
    }
    return entry;
}

// "phrase if condition !condition = text".
CatalogueLine parseCatalogueLine(std::string_view line)
{
    const auto equals = line.find(" = ");
    const auto words = split(line.substr(0, equals), ' ');
    if (equals == std::string_view::npos || (words.size() > 1 && words[1] != "if"))
        throw std::logic_error("the catalogue has a malformed line: " + std::string(line));
    return {.phrase = words.front(),
            .conditions = {words.size() > 1 ? words.begin() + 2 : words.end(), words.end()},
            .text = line.substr(equals + 3)};
}

void addLinesOf(std::string_view heading, const std::vector<CatalogueEntry>& written, std::vector<CatalogueLine>& to)
{
    for (const auto& line : mustFindEntry(written, heading).lines) {
        if (line.phrase == "use")
            addLinesOf(line.text, written, to);
        else
            to.push_back(line);
    }
}

std::vector<CatalogueEntry> readCatalogue()
{
    static constexpr auto pages = std::to_array<std::string_view>({
#include "catalogue.inc"
    });
    std::vector<CatalogueEntry> written;
    for (const auto page : pages) {
        for (const auto line : lines(page)) {
            if (line.starts_with('['))
                written.push_back(parseHeading(line));
            else if (!line.empty() && !line.starts_with('#'))
                written.back().lines.push_back(parseCatalogueLine(line));
        }
    }
    std::vector<CatalogueEntry> entries;
    for (const auto& entry : written) {
        auto& whole = entries.emplace_back(entry.heading, entry.kind).lines;
        addLinesOf(entry.heading, written, whole);
        addLinesOf("common", written, whole);
    }
    return entries;
}

// The build numbers the causes in the order of their entries.
const std::vector<const CatalogueEntry*>& causeEntries()
{
    static const auto entries = catalogue() | std::views::transform([](const CatalogueEntry& entry) { return &entry; })
        | std::views::filter([](const CatalogueEntry* entry) { return entry->kind.has_value(); })
        | std::ranges::to<std::vector>();
    return entries;
}

} // namespace

const std::vector<CatalogueEntry>& catalogue()
{
    static const auto entries = readCatalogue();
    return entries;
}

Cause causeNamed(std::string_view name)
{
    const auto* entry = &entryNamed(name);
    return static_cast<Cause>(std::ranges::find(causeEntries(), entry) - causeEntries().begin());
}

const CatalogueEntry& entryFor(Cause cause, Witness witness)
{
    const auto& main = *causeEntries().at(static_cast<std::size_t>(cause));
    if (witness == Witness::Simulation)
        return main;
    const auto* own = findEntry(
        catalogue(), std::string(main.heading) + (witness == Witness::Text ? ", from a text" : ", from a link"));
    return own == nullptr ? main : *own;
}

const CatalogueEntry& entryNamed(std::string_view heading)
{
    return mustFindEntry(catalogue(), heading);
}

FindingKind kindOf(Cause cause)
{
    return entryFor(cause).kind.value();
}

} // namespace ldscope
