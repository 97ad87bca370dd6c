#include "core/search/symbol_story.h"

#include "core/base/paths.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

std::string_view noteFor(Binding::State state)
{
    switch (state) {
    case Binding::State::Bound:
        return "";
    case Binding::State::Assumed:
        return "assumed to come from the system or the interpreter";
    case Binding::State::WeakNull:
        return "absent, which a weak import allows";
    case Binding::State::Deferred:
        return "unresolved; it fails when first called";
    case Binding::State::Unknown:
        return "unknown: a library that may have it is absent";
    case Binding::State::Unresolved:
        return "unresolved";
    }
    return "";
}

SymbolMention mentionOf(const SymbolIndex& index, const SymbolUse& use)
{
    if (use.inArchive())
        return {use.binary, index.memberName(use.member), {}, use.weak};
    const Binary& facts = *index.analysis().binary(use.binary).facts;
    const std::uint16_t version =
        use.isDefinition() ? facts.exports[use.index].version : facts.imports[use.index].version;
    return {use.binary, {}, std::string(facts.versionName(version)), use.weak};
}

const Binding* bindingOf(const Analysis& analysis, const SymbolUse& use)
{
    const ObjectPtr& object = analysis.binary(use.binary).object;
    const bool isBound = !use.isDefinition() && !use.inArchive() && object && use.index < object->bindings.size();
    return isBound ? &object->bindings[use.index] : nullptr;
}

SymbolNeed needOf(const SymbolIndex& index, const SymbolUse& use)
{
    SymbolNeed need{mentionOf(index, use)};
    need.unresolved = (use.traits & SymbolTraits::unresolved) != 0;
    if (const Binding* binding = bindingOf(index.analysis(), use)) {
        need.state = binding->state;
        need.provider = binding->provider;
        need.note = noteFor(binding->state);
    } else if (!use.inArchive()) {
        need.note = "the file does not load";
    }
    return need;
}

// ELF has one namespace: even a file's own calls go to the first definition in its scope. Mach-O and PE name
// the library with each import.
BinaryId earlierDefinition(const Analysis& analysis, const SymbolDefinition& own,
                           const std::vector<SymbolDefinition>& all)
{
    const BinaryResult& binary = analysis.binary(own.binary);
    if (binary.facts->format != Format::Elf || !binary.load || !std::ranges::contains(binary.load->scope, own.binary))
        return BinaryId::None;
    for (const BinaryId earlier : binary.load->scope) {
        if (earlier == own.binary)
            break;
        if (std::ranges::any_of(all, [&](const SymbolDefinition& other) {
                return other.binary == earlier
                    && (other.version == own.version || other.version.empty() || own.version.empty());
            }))
            return earlier;
    }
    return BinaryId::None;
}

void weighDefinitions(const Analysis& analysis, SymbolStory& story, bool isDuplicated)
{
    for (SymbolDefinition& definition : story.definitions) {
        Strings notes;
        if (definition.importers > 0)
            notes.push_back((isDuplicated ? "wins for " : "used by ") + counted(definition.importers, "file"));
        if (isDuplicated)
            definition.losesTo = earlierDefinition(analysis, definition, story.definitions);
        if (definition.losesTo != BinaryId::None)
            notes.push_back(fmt::format("loses to {}, which its lookups reach first",
                                        fileName(analysis.binary(definition.losesTo).path)));
        else if (isDuplicated && notes.empty() && analysis.binary(definition.binary).object)
            notes.emplace_back("wins for its own file");
        definition.note = join(notes, "; ");
    }
    std::ranges::stable_sort(story.definitions, std::greater(), [](const SymbolDefinition& definition) {
        return std::tuple(definition.importers, definition.member.empty(), definition.losesTo == BinaryId::None);
    });
}

void findFinding(const Analysis& analysis, std::string_view name, SymbolStory& story)
{
    for (std::size_t i = 0; i < analysis.findings.size() && !story.finding; ++i) {
        const auto& symbols = analysis.findings[i].symbols;
        if (const auto found = std::ranges::find(symbols, name, &FindingSymbol::name); found != symbols.end()) {
            story.finding = i;
            story.nearest = found->nearest == name ? "" : found->nearest;
        }
    }
}

} // namespace

SymbolStory storyOf(const SymbolIndex& index, SymbolId id)
{
    SymbolStory story;
    std::map<std::pair<BinaryId, std::uint32_t>, std::size_t> importers;
    for (const SymbolUse& use : index.uses(id)) {
        if (use.isDefinition())
            continue;
        story.needs.push_back(needOf(index, use));
        if (const Binding* binding = bindingOf(index.analysis(), use);
            binding && binding->state == Binding::State::Bound)
            ++importers[{binding->provider, binding->exportIndex}];
    }
    for (const SymbolUse& use : index.uses(id))
        if (use.isDefinition())
            story.definitions.push_back({mentionOf(index, use), importers[{use.binary, use.index}]});
    std::ranges::stable_partition(story.needs, &SymbolNeed::unresolved);
    weighDefinitions(index.analysis(), story, (index.traits(id) & SymbolTraits::duplicated) != 0);
    if (!story.needs.empty())
        findFinding(index.analysis(), index.name(id), story);
    return story;
}

std::string placeOf(const Analysis& analysis, const SymbolMention& mention)
{
    const std::string path = analysis.display(mention.binary);
    return mention.member.empty() ? path : fmt::format("{}({})", path, mention.member);
}

} // namespace ldscope
