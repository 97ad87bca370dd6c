#include "core/search/search.h"

#include "core/names/fold.h"
#include "core/names/nearest.h"
#include "core/search/pasted.h"
#include "core/search/pattern.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

namespace ldscope {
namespace {

using Symbols = std::vector<SymbolId>;

Strings wordsOf(std::string_view text)
{
    Strings words;
    for (const std::string_view line : lines(text))
        for (const std::string_view word : split(line, ' '))
            words.emplace_back(trim(word));
    return words;
}

// Searches all symbols. The query's filters are applied afterwards: guess() tries readings of a text until one finds
// something, and a filter must not change which reading that is.
class Searcher {
public:
    Searcher(const SymbolIndex& index, const Job& job)
        : m_index(index)
        , m_job(job)
    {
    }

    Symbols matching(const Pattern& pattern, Closeness worst = Closeness::Elsewhere) const
    {
        constexpr std::uint8_t noRank = 3 * std::to_underlying(Closeness::None);
        std::vector<std::uint8_t> ranks(m_index.names().size(), noRank);
        const auto& blocks = m_index.texts();
        parallelFor(
            blocks.size(),
            [&](std::size_t number) {
                const NameBlock& block = blocks[number];
                if (!pattern.mayMatchIn(block))
                    return;
                for (SymbolId i = 0; i < block.size(); ++i)
                    if (const Closeness closeness = pattern.match(block.text(i)); closeness <= worst)
                        ranks[block.first() + i] = 3 * std::to_underlying(closeness) + interest(block.first() + i);
            },
            m_job.stop);

        std::array<Symbols, noRank> byRank;
        for (SymbolId id = 0; id < ranks.size(); ++id)
            if (ranks[id] != noRank)
                byRank[ranks[id]].push_back(id);
        return byRank | std::views::join | std::ranges::to<Symbols>();
    }

    SymbolMatches guess(std::string_view text) const
    {
        if (const Strings mangled = mangledNamesIn(text); !mangled.empty() && !text.ends_with('*'))
            return pasted(text, mangled);
        if (const Strings blamed = symbolsBlamedIn(text); !blamed.empty())
            return {blamedSymbols(blamed)};
        Symbols found = text.contains('(') ? bySignature(text, Closeness::Elsewhere) : Symbols();
        if (found.empty())
            found = matching(Pattern::ofWords(wordsOf(text)));
        if (found.empty() && text.find_first_of("*?[") != std::string_view::npos)
            if (const auto glob = Pattern::ofGlob(text))
                found = matching(*glob);
        if (found.empty() && (text.contains('@') || wordsOf(text).size() > 2))
            found = named(identifiersIn(text));
        return {std::move(found)};
    }

private:
    // Orders equally close matches: 0 for an unresolved symbol, 1 for an imported one, 2 for the rest.
    int interest(SymbolId id) const
    {
        const std::uint8_t traits = m_index.traits(id);
        return (traits & SymbolTraits::unresolved) != 0 ? 0 : (traits & SymbolTraits::imported) != 0 ? 1 : 2;
    }

    // Mach-O adds an underscore, which some messages show and some drop.
    Symbols named(const Strings& names) const
    {
        Symbols found;
        for (const std::string& name : names) {
            auto id = m_index.find(name);
            if (!id)
                id = m_index.find('_' + name);
            if (!id && name.starts_with('_'))
                id = m_index.find(name.substr(1));
            if (id && !std::ranges::contains(found, *id))
                found.push_back(*id);
        }
        return found;
    }

    SymbolMatches pasted(std::string_view text, const Strings& mangled) const
    {
        // A lone word may be a name still being typed, which longer ones start with.
        const bool isAlone = text == mangled.front();
        SymbolMatches matches{isAlone ? Symbols() : named(mangled)};
        if (matches.symbols.empty())
            matches.symbols = matching(Pattern::ofWords({mangled.front()}));
        if (matches.symbols.empty())
            matches.symbols = named(mangled);
        if (!matches.symbols.empty())
            return matches;
        if (const auto nearest = findNearest(mangled.front(), m_index.names()))
            if (const auto id = static_cast<SymbolId>(nearest->index); m_index.traits(id) & SymbolTraits::defined)
                matches.nearest = id;
        return matches;
    }

    Symbols bySignature(std::string_view signature, Closeness worst) const
    {
        return matching(Pattern::ofWords({names::fold(signature)}), worst);
    }

    Symbols blamedSymbols(const Strings& blamed) const
    {
        constexpr std::size_t mostSignatures = 16;
        Symbols found = named(blamed);
        std::size_t signatures = 0;
        for (const std::string& name : blamed) {
            if (m_index.find(name) || name.find_first_of(":( ") == std::string::npos || ++signatures > mostSignatures)
                continue;
            Symbols same = bySignature(name, Closeness::WholeWord);
            // Demanglers spell a few types differently, so the function's overloads are the next best.
            if (const std::size_t open = name.find('('); same.empty() && open != std::string::npos && open > 0)
                same = bySignature(name.substr(0, open), Closeness::Exact);
            found.insert(found.end(), same.begin(), same.end());
        }
        std::unordered_set<SymbolId> seen;
        std::erase_if(found, [&](SymbolId id) { return !seen.insert(id).second; });
        return found;
    }

    const SymbolIndex& m_index;
    const Job& m_job;
};

bool passesFilters(const SymbolIndex& index, SymbolId id, const SymbolQuery& query)
{
    if ((index.traits(id) & query.traits) != query.traits)
        return false;
    if (query.package == PackageId::None)
        return true;
    std::uint8_t traits = 0;
    for (const SymbolUse& use : index.uses(id))
        if (index.analysis().binary(use.binary).package == query.package)
            traits |= use.traits;
    return traits != 0 && (traits & query.traits) == query.traits;
}

Result<Pattern> patternFor(std::string_view text, QueryMode mode)
{
    if (text.empty() || mode == QueryMode::Words)
        return Pattern::ofWords(wordsOf(text));
    if (mode == QueryMode::Substring)
        return Pattern::ofWords({replaceAll(text, "\n", " ")});
    return mode == QueryMode::Glob ? Pattern::ofGlob(text) : Pattern::ofRegex(std::string(text));
}

} // namespace

Result<SymbolMatches> searchSymbols(const SymbolIndex& index, const SymbolQuery& query, const Job& job)
{
    if (query.text.size() > SymbolQuery::longestText)
        return fail(Error::Kind::TooLarge,
                    "longer than the 64 KB that a query may be; `ldscope explain` reads whole logs");
    const std::string_view text = trim(query.text);
    const Searcher searcher(index, job);
    SymbolMatches matches;
    if (query.mode == QueryMode::Auto && !text.empty())
        matches = searcher.guess(text);
    else if (const auto pattern = patternFor(text, query.mode))
        matches.symbols = searcher.matching(*pattern);
    else
        return std::unexpected(pattern.error());
    if (job.stopped())
        return cancelled();
    // A symbol whose name is exactly the text comes first. In Auto mode it is found even if the text was taken for a
    // pasted message.
    if (const auto id = index.find(text); id && (std::erase(matches.symbols, *id) > 0 || query.mode == QueryMode::Auto))
        matches.symbols.insert(matches.symbols.begin(), *id);
    std::erase_if(matches.symbols, [&](SymbolId id) { return !passesFilters(index, id, query); });
    return matches;
}

} // namespace ldscope
