#include "core/link/link.h"

#include "core/base/paths.h"
#include "core/names/demangle.h"
#include "core/source/open_following.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>

namespace ldscope::linking {
namespace {

std::vector<UnitId> unitsWhere(const Link& link, auto holds)
{
    std::vector<UnitId> found;
    std::ranges::copy_if(link.graph.ids(), std::back_inserter(found), holds);
    return found;
}

std::vector<UnitId> findCopied(const Link& link, const Job& job)
{
    std::multimap<std::uint64_t, UnitId> objectsBySize;
    for (const auto id : link.graph.ids())
        if (const auto& unit = link.unit(id); !unit.isMember() && unit.member->object.hasInitializer())
            objectsBySize.emplace(unit.member->size, id);
    return unitsWhere(link, [&](UnitId id) {
        const auto [first, end] = objectsBySize.equal_range(link.unit(id).member->size);
        if (!link.unit(id).mayRegister() || first == end || job.stopped())
            return false;
        const auto bytes = link.bytesOf(id);
        return bytes
            && std::any_of(first, end, [&](const auto& object) { return link.bytesOf(object.second) == *bytes; });
    });
}

Sizes sizesAmong(UnitIds units, const Link& link, const LinkOutcome& proposed)
{
    Sizes sizes;
    for (const auto id : units) {
        const auto& unit = link.unit(id);
        const auto bytes = unit.member->object.codeSize;
        sizes.linked += link.outcome.isLinked(id) ? bytes : 0;
        sizes.proposed += proposed.isLinked(id) ? bytes : 0;
        sizes.whole += !unit.input->implicit || link.outcome.isLinked(id) || proposed.isLinked(id) ? bytes : 0;
    }
    return sizes;
}

Result<LinkPtr> assemble(SourcePtr source, LinkCommand command, Result<LinkInputs> inputs, const Job& job)
{
    if (!inputs)
        return std::unexpected(inputs.error());
    job.report("Replaying the link");
    auto link = std::make_shared<const Link>(std::move(source), std::move(command), *std::move(inputs), job);
    if (job.stopped())
        return cancelled();
    return link;
}

} // namespace

Link::Link(SourcePtr tree, LinkCommand parsed, LinkInputs read, const Job& job)
    : source(std::move(tree))
    , command(std::move(parsed))
    , files(std::move(read))
    , graph(files, job)
    , outcome(replay(graph, files.plan, job))
{
    copied = findCopied(*this, job);
    dropped = costsOfKeeping(graph, outcome, initializersDroppedBy(outcome), job);
}

Result<std::string> Link::bytesOf(UnitId id) const
{
    return openMember(*source, *unit(id).member).and_then([](const auto& file) { return file->read(0, file->size()); });
}

std::vector<UnitId> Link::initializersDroppedBy(const LinkOutcome& replayed) const
{
    return unitsWhere(
        *this, [&](UnitId id) { return unit(id).mayRegister() && !replayed.isLinked(id) && !isCopiedAsObject(id); });
}

std::vector<UnitId> Link::members() const
{
    return unitsWhere(
        *this, [&](UnitId id) { return unit(id).isMember() && (!unit(id).input->implicit || outcome.isLinked(id)); });
}

std::vector<UnitId> Link::membersNamed(std::string_view name) const
{
    auto found = members();
    std::erase_if(found, [&](UnitId id) {
        const auto& member = unit(id);
        return fileName(member.member->name) != name && member.label() != name && member.path() != name;
    });
    return found;
}

std::uint64_t Link::costOf(UnitId id) const
{
    const auto found = std::ranges::find(dropped, id, &DroppedInitializer::unit);
    return found == dropped.end() ? 0 : found->bytes;
}

std::string Link::reason(UnitId id) const
{
    const auto& pull = outcome.pulls[id];
    const auto symbol = pull.symbol == none ? std::string() : readableName(graph.name(pull.symbol));
    switch (pull.kind) {
    case Pull::Kind::Named:
        return "the command names it";
    case Pull::Kind::Whole:
        return "its whole archive is linked";
    case Pull::Kind::Root:
        return fmt::format("{} asks for {}", files.plan.roots[pull.by].option, symbol);
    case Pull::Kind::Reference:
        return fmt::format("{} needs {}", unit(pull.by).label(), symbol);
    case Pull::Kind::Dropped:
        break;
    }
    if (const auto& object = unit(id).member->object; !object.problem.empty())
        return "unknown: " + object.problem;
    if (isListing())
        return "no link was given";
    if (isCopiedAsObject(id))
        return "dropped, but the command names a copy of it as an object";
    for (const auto& use : unit(id).definitions) {
        const auto late = std::ranges::lower_bound(outcome.unresolved, use.symbol, {}, &Unresolved::symbol);
        if (late != outcome.unresolved.end() && late->symbol == use.symbol)
            return fmt::format("dropped: {} needs {} only after the linker has left this archive",
                               unit(late->neededBy).label(), readableName(graph.name(use.symbol)));
    }
    for (const auto& use : unit(id).definitions)
        if (const auto definer = outcome.definers[use.symbol];
            definer != none && use.binding == ObjectSymbol::Binding::Strong)
            return fmt::format("dropped: {} defines {} first", unit(definer).label(),
                               readableName(graph.name(use.symbol)));
    return "dropped: nothing that is linked needs it";
}

std::vector<UnitId> Link::chain(UnitId id) const
{
    std::vector<UnitId> units{id};
    while (outcome.pulls[units.back()].kind == Pull::Kind::Reference)
        units.push_back(outcome.pulls[units.back()].by);
    std::ranges::reverse(units);
    return units;
}

Result<LinkPtr> replayLink(SourcePtr source, LinkCommand command, bool mayRunCompiler, const Job& job)
{
    auto inputs = readInputs(*source, command, mayRunCompiler, job);
    return assemble(std::move(source), std::move(command), std::move(inputs), job);
}

Result<LinkPtr> listArchives(SourcePtr source, const Strings& paths, const std::string& directory, const Job& job)
{
    LinkInputs listed;
    for (const auto& path : paths) {
        auto archive = readArchive(*source, joinPath(directory, path), job);
        if (!archive)
            return std::unexpected(archive.error());
        listed.inputs.push_back({Input::Kind::Archive, path, false, *std::move(archive)});
    }
    return assemble(std::move(source), {directory}, std::move(listed), job);
}

bool namesOnlyArchives(const Source& source, const Strings& words, const std::string& directory)
{
    return !words.empty() && std::ranges::all_of(words, [&](const std::string& word) {
        const auto path = joinPath(directory, word);
        const auto file = openFollowing(source, path);
        const bool byName = (word.ends_with(".a") || word.ends_with(".lib")) && !word.contains(' ');
        return byName || (file && looksLikeArchive(**file));
    });
}

Sizes sizesOf(const Link& link, const LinkOutcome& proposed)
{
    return sizesAmong(link.graph.ids(), link, proposed);
}

std::vector<ArchiveTotal> archiveTotals(const Link& link, const LinkOutcome& proposed)
{
    std::vector<ArchiveTotal> totals;
    for (std::uint32_t i = 0; i < link.files.inputs.size(); ++i) {
        const auto& input = link.files.inputs[i];
        const auto units = link.graph.unitsOf(i);
        const auto linked = std::ranges::count_if(units, [&](UnitId id) { return link.outcome.isLinked(id); });
        if (input.kind == Input::Kind::Archive && (!input.implicit || linked > 0))
            totals.push_back({&input, static_cast<std::size_t>(linked), sizesAmong(units, link, proposed)});
    }
    std::ranges::stable_sort(totals, std::greater(), [](const ArchiveTotal& total) { return total.sizes.proposed; });
    return totals;
}

std::string readableInitializer(std::string_view name)
{
    static const RE2 generated(R"(_?_GLOBAL__sub_I(?:\.0*(\d+))?_(.+))");
    std::string priority;
    std::string key;
    if (!RE2::FullMatch(name, generated, &priority, &key))
        return readableName(name);
    return "keyed to " + readableName(key) + (priority.empty() ? "" : ", priority " + priority);
}

} // namespace ldscope::linking
