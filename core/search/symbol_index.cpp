#include "core/search/symbol_index.h"

#include "core/binary/archive.h"

#include <algorithm>

namespace ldscope {

struct SymbolIndex::Mention {
    std::string_view name;
    SymbolUse use;
};

namespace {

bool isUnresolved(const BinaryResult& binary, std::size_t import)
{
    if (!binary.object || import >= binary.object->bindings.size())
        return false;
    const Binding::State state = binary.object->bindings[import].state;
    return state == Binding::State::Unresolved || state == Binding::State::Deferred;
}

// Several versions of a symbol in one file are one definition, and a linker merges weak ones silently.
void markDuplicates(std::span<SymbolUse> uses)
{
    std::size_t files = 0;
    std::size_t members = 0;
    BinaryId last = BinaryId::None;
    for (const SymbolUse& use : uses) {
        if (use.isDefinition() && use.inArchive())
            members += use.weak ? 0 : 1;
        else if (use.isDefinition())
            files += std::exchange(last, use.binary) == use.binary ? 0 : 1;
    }
    for (SymbolUse& use : uses)
        if (use.isDefinition() && (use.inArchive() ? members : files) > 1)
            use.traits |= SymbolTraits::duplicated;
}

} // namespace

Result<SymbolIndexPtr> SymbolIndex::build(AnalysisPtr analysis, const Job& job)
{
    auto index = std::make_shared<SymbolIndex>();
    index->m_analysis = std::move(analysis);
    std::vector<Mention> mentions;
    for (const BinaryId id : index->analysis().ids()) {
        if (job.stopped())
            return cancelled();
        job.report("Collecting symbols", std::to_underlying(id), index->analysis().binaries.size());
        const BinaryResult& binary = index->analysis().binary(id);
        const Binary& facts = *binary.facts;
        if (facts.format == Format::Archive)
            index->collectArchive(id, mentions, job);
        for (std::uint32_t i = 0; i < facts.exports.size(); ++i)
            mentions.push_back(
                {facts.exports[i].name, {id, i, SymbolUse::noMember, SymbolTraits::defined, facts.exports[i].weak}});
        for (std::uint32_t i = 0; i < facts.imports.size(); ++i) {
            const std::uint8_t traits =
                SymbolTraits::imported | (isUnresolved(binary, i) ? SymbolTraits::unresolved : 0);
            mentions.push_back({facts.imports[i].name, {id, i, SymbolUse::noMember, traits, facts.imports[i].weak}});
        }
    }
    index->arrange(std::move(mentions), job);
    index->m_texts = textsOf(index->m_names, job);
    if (job.stopped())
        return cancelled();
    return index;
}

void SymbolIndex::collectArchive(BinaryId id, std::vector<Mention>& mentions, const Job& job)
{
    const Environment& environment = m_analysis->environment;
    const auto archive =
        readArchive(*environment.source, m_analysis->binary(id).path, {job.stop, {}}, environment.platform.machine);
    if (!archive) {
        m_leftOut.push_back(archive.error().message);
        return;
    }
    for (const ArchiveMember& member : archive->members) {
        const auto number = static_cast<std::uint32_t>(m_members.size());
        m_members.push_back(member.name);
        m_memberSymbols.push_back(member.object.names);
        for (const ObjectSymbol& symbol : member.object.symbols) {
            const bool isStrong =
                symbol.binding == ObjectSymbol::Binding::Strong || symbol.binding == ObjectSymbol::Binding::Undefined;
            mentions.push_back(
                {symbol.name,
                 {id, 0, number, symbol.isDefined() ? SymbolTraits::defined : SymbolTraits::imported, !isStrong}});
        }
    }
}

void SymbolIndex::arrange(std::vector<Mention> mentions, const Job& job)
{
    // In pieces, so that all cores help and a stop takes effect soon. Stable, so that uses stay in the files' order.
    const auto byName = [](const Mention& left, const Mention& right) { return left.name < right.name; };
    const auto at = [&](std::size_t offset) { return mentions.begin() + std::min(offset, mentions.size()); };
    constexpr std::size_t piece = 32768;
    job.report("Sorting symbols");
    parallelFor(
        mentions.size() / piece + 1,
        [&](std::size_t i) { std::stable_sort(at(i * piece), at((i + 1) * piece), byName); }, job.stop);
    for (std::size_t run = piece; run < mentions.size(); run *= 2)
        parallelFor(
            mentions.size() / (2 * run) + 1,
            [&](std::size_t i) {
                std::inplace_merge(at(2 * i * run), at((2 * i + 1) * run), at((2 * i + 2) * run), byName);
            },
            job.stop);
    if (job.stopped())
        return;

    m_uses.reserve(mentions.size());
    for (const Mention& mention : mentions) {
        if (mention.name.empty())
            continue;
        if (m_names.empty() || m_names.back() != mention.name) {
            m_names.push_back(mention.name);
            m_firstUse.push_back(static_cast<std::uint32_t>(m_uses.size()));
        }
        m_uses.push_back(mention.use);
    }
    m_firstUse.push_back(static_cast<std::uint32_t>(m_uses.size()));
    m_traits.resize(m_names.size());
    for (SymbolId id = 0; id < m_names.size(); ++id) {
        markDuplicates(std::span(m_uses).subspan(m_firstUse[id], uses(id).size()));
        for (const SymbolUse& use : uses(id))
            m_traits[id] |= use.traits;
    }
}

std::optional<SymbolId> SymbolIndex::find(std::string_view name) const
{
    const auto found = std::ranges::lower_bound(m_names, name);
    if (found == m_names.end() || *found != name)
        return std::nullopt;
    return static_cast<SymbolId>(found - m_names.begin());
}

std::span<const SymbolUse> SymbolIndex::uses(SymbolId id) const
{
    return std::span(m_uses).subspan(m_firstUse[id], m_firstUse[id + 1] - m_firstUse[id]);
}

} // namespace ldscope
