#include "core/compare/portable.h"
#include "core/compare/stages.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <utility>

namespace ldscope {
namespace {

// What a round does where several items of one side have the same key.
enum class Ties : std::uint8_t { PairInOrder, Leave };

// Pairs the items of two lists in rounds. Each round gives a key to the items that are still single, and pairs those
// whose keys are equal; so the strictest key goes first. The two items of a pair are called twins.
template <class Item> struct Matcher {
    const std::vector<Item>& good;
    const std::vector<Item>& broken;
    std::vector<const Item*> twins = std::vector<const Item*>(broken.size()); // of each item of `broken`, or null
    std::vector<bool> taken = std::vector<bool>(good.size());

    bool join(std::size_t inGood, std::size_t inBroken)
    {
        if (taken[inGood] || twins[inBroken] != nullptr)
            return false;
        taken[inGood] = true;
        twins[inBroken] = &good[inGood];
        return true;
    }

    // `key` gives a string for an item. An item with an empty key sits the round out.
    template <class Key> void round(Key key, Ties ties = Ties::PairInOrder)
    {
        StringMap<std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> groups;
        for (std::size_t i = 0; i < good.size(); ++i)
            if (!taken[i])
                groups[std::invoke(key, good[i])].first.push_back(i);
        for (std::size_t i = 0; i < broken.size(); ++i)
            if (twins[i] == nullptr)
                groups[std::invoke(key, broken[i])].second.push_back(i);
        groups.erase("");
        for (const auto& [inGood, inBroken] : std::views::values(groups))
            if (ties == Ties::PairInOrder || (inGood.size() == 1 && inBroken.size() == 1))
                for (const auto [one, other] : std::views::zip(inGood, inBroken))
                    join(one, other);
    }

    // Every pair, and every item that found none, with null for its twin.
    std::vector<std::pair<const Item*, const Item*>> pairs() const
    {
        std::vector<std::pair<const Item*, const Item*>> all;
        all.reserve(broken.size());
        for (std::size_t i = 0; i < broken.size(); ++i)
            all.emplace_back(twins[i], &broken[i]);
        for (std::size_t i = 0; i < good.size(); ++i)
            if (!taken[i])
                all.emplace_back(&good[i], nullptr);
        return all;
    }
};

// pip and uv install the same wheels, so only conda counts as another installer.
bool isSameRelease(const Package& good, const Package& broken)
{
    const auto tagsOf = [](const Package& package) { return std::ranges::to<std::multiset>(package.wheelTags); };
    return good.version == broken.version && good.build == broken.build
        && (good.installer == Installer::Conda) == (broken.installer == Installer::Conda)
        && tagsOf(good) == tagsOf(broken) && good.editableRoot.empty() == broken.editableRoot.empty();
}

std::vector<PackagePair> pairPackages(const std::vector<Package>& good, const std::vector<Package>& broken)
{
    // A system package is never the twin of a Python package of the same name.
    const auto keyOf = [](const Package& package, const std::string& name) {
        return (package.installer == Installer::Dpkg && !name.empty() ? "dpkg " : "") + normalPackageName(name);
    };
    Matcher<Package> matcher{good, broken};
    matcher.round([&](const Package& package) { return keyOf(package, package.name) + " " + package.version; });
    matcher.round([&](const Package& package) { return keyOf(package, package.name); });
    matcher.round([&](const Package& package) { return keyOf(package, package.distribution); }); // pytorch is torch

    std::vector<PackagePair> pairs;
    for (const auto& [was, is] : matcher.pairs()) {
        const auto& either = is != nullptr ? *is : *was;
        // A side knows only the system packages that it reaches, so one that it does not list may well be there.
        if ((was && is) || either.installer != Installer::Dpkg)
            pairs.push_back({either.name, was, is, changeOf(was, is, was && is && isSameRelease(*was, *is))});
    }
    std::ranges::stable_sort(pairs, {}, [](const PackagePair& pair) { return lowercase(pair.name); });
    return pairs;
}

// A file, with what may identify it on the other side.
struct FileIdentity {
    const BinaryResult& file;
    BinaryId id;
    bool isFocus;      // it is the one file that the user named
    std::string place; // its path within the installation
    std::string family;
    std::string folderAndFamily;
    std::string archiveMark; // libfoo.a is never the twin of libfoo.so
    std::size_t package;     // into Comparison::packages
};

std::vector<FileIdentity> identitiesOf(const Comparison& comparison, const Analysis& side)
{
    const PortablePaths paths(side.environment);
    std::vector<FileIdentity> identities;
    for (const auto id : side.ids()) {
        const auto& file = side.binary(id);
        const auto family = libraryFamily(file);
        identities.push_back({file, id, file.path == side.environment.focus, paths.portable(file.path), family,
                              paths.folderOf(file.path) + "/" + family, file.role == Role::Archive ? " a" : "",
                              comparison.packagePair(ownerOf(side, id))});
    }
    return identities;
}

// If two twins have the same dependency, the files that the loader finds for it are twins too, whatever their paths.
// Each new pair can lead to more, so this repeats until none is added.
void pairByLoader(Matcher<FileIdentity>& matcher)
{
    for (bool grew = true; std::exchange(grew, false);) {
        for (const auto& [twin, is] : std::views::zip(matcher.twins, matcher.broken)) {
            if (twin == nullptr || !twin->file.object || !is.file.object)
                continue;
            const auto oldEdges = pairEdges(*twin->file.object, *is.file.object);
            for (const auto& [old, edge] : std::views::zip(oldEdges, is.file.object->edges))
                if (old != nullptr && old->target != BinaryId::None && edge.target != BinaryId::None)
                    grew |= matcher.join(std::to_underlying(old->target), std::to_underlying(edge.target));
        }
    }
}

void matchFiles(Matcher<FileIdentity>& matcher)
{
    using Item = const FileIdentity&;
    matcher.round([](Item item) { return item.isFocus ? "focus" : ""; });
    // The same place: within the installation, and then in the file system.
    matcher.round(&FileIdentity::place);
    matcher.round([](Item item) { return item.file.path; });
    // The same folder, with another hash or version in the name.
    matcher.round([](Item item) { return item.folderAndFamily + " " + item.file.facts->soname; }, Ties::Leave);
    matcher.round([](Item item) { return item.folderAndFamily + item.archiveMark; });
    // The same job, wherever the file is.
    matcher.round([](Item item) { return item.file.module; });
    matcher.round([](Item item) { return item.file.role == Role::Interpreter ? "interpreter" : ""; });
    pairByLoader(matcher);
    // The only library of its family that is left: in one package, and then in all.
    const auto packageAndFamily = [](Item item) {
        return item.package == noPair ? "" : std::to_string(item.package) + " " + item.family + item.archiveMark;
    };
    matcher.round(packageAndFamily, Ties::Leave);
    matcher.round([](Item item) { return item.file.role == Role::Library ? item.family : ""; }, Ties::Leave);
}

std::vector<FilePair> pairFiles(const Comparison& comparison)
{
    const auto good = identitiesOf(comparison, *comparison.good);
    const auto broken = identitiesOf(comparison, *comparison.broken);
    Matcher<FileIdentity> matcher{good, broken};
    matchFiles(matcher);
    std::vector<FilePair> pairs;
    for (const auto& [was, is] : matcher.pairs())
        pairs.push_back({.good = was ? was->id : BinaryId::None,
                         .broken = is ? is->id : BinaryId::None,
                         .path = is ? comparison.broken->display(is->id) : comparison.good->display(was->id),
                         .package = !was || (is && is->package != noPair) ? is->package : was->package,
                         .change = changeOf(was, is, true),
                         .moved = was && is && was->file.path != is->file.path && was->place != is->place
                             && was->folderAndFamily != is->folderAndFamily && !is->isFocus});
    std::ranges::stable_sort(pairs, {}, &FilePair::path);
    return pairs;
}

} // namespace

std::vector<const Edge*> pairEdges(const LoadedObject& good, const LoadedObject& broken)
{
    Matcher<Edge> matcher{good.edges, broken.edges};
    matcher.round(&Edge::name);
    matcher.round([](const Edge& edge) { return libraryFamily(edge.name); });
    return matcher.twins;
}

void pairPackagesAndFiles(Comparison& comparison)
{
    comparison.packages = pairPackages(comparison.good->environment.packages, comparison.broken->environment.packages);
    comparison.files = pairFiles(comparison);
    for (std::size_t i = 0; i < comparison.files.size(); ++i) {
        const auto& pair = comparison.files[i];
        comparison.pairOfGood[pair.good] = comparison.pairOfBroken[pair.broken] = i;
        if (pair.package != noPair)
            comparison.packages[pair.package].files.push_back(i);
    }
    comparison.pairOfGood[BinaryId::None] = comparison.pairOfBroken[BinaryId::None] = noPair;
}

} // namespace ldscope
