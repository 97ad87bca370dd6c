#include "core/compare/pairing.h"

#include "core/base/paths.h"
#include "core/compare/portable.h"

#include <algorithm>

namespace ldscope {
namespace {

// What a round does where several items of one side have the same key.
enum class Ties : std::uint8_t { PairInOrder, Leave };

// Pairs the items of two lists in rounds. Each round gives a key to the items that are still single, and pairs those
// whose keys are equal; so the strictest key goes first. The two items of a pair are called twins.
class Matcher {
public:
    Matcher(std::size_t goodCount, std::size_t brokenCount)
        : m_ofGood(goodCount, noPair)
        , m_ofBroken(brokenCount, noPair)
    {
    }

    std::size_t twinOfBroken(std::size_t index) const { return m_ofBroken[index]; }

    bool join(std::size_t good, std::size_t broken)
    {
        if (m_ofGood[good] != noPair || m_ofBroken[broken] != noPair)
            return false;
        m_ofGood[good] = broken;
        m_ofBroken[broken] = good;
        return true;
    }

    // `key(isGood, index)` returns a string. An item with an empty key sits the round out.
    template <class Key> void round(Key key, Ties ties = Ties::PairInOrder)
    {
        StringMap<std::array<std::vector<std::size_t>, 2>> groups;
        for (const bool isGood : {true, false}) {
            const auto& twins = isGood ? m_ofGood : m_ofBroken;
            for (std::size_t i = 0; i < twins.size(); ++i)
                if (twins[i] == noPair)
                    if (auto name = key(isGood, i); !name.empty())
                        groups[std::move(name)].at(isGood ? 0 : 1).push_back(i);
        }
        for (const auto& [name, sides] : groups)
            if (ties == Ties::PairInOrder || (sides[0].size() == 1 && sides[1].size() == 1))
                for (std::size_t i = 0; i < std::min(sides[0].size(), sides[1].size()); ++i)
                    join(sides[0][i], sides[1][i]);
    }

    // Every pair, and every item that found none, with noPair for its twin.
    std::vector<std::pair<std::size_t, std::size_t>> pairs() const
    {
        std::vector<std::pair<std::size_t, std::size_t>> all;
        all.reserve(m_ofBroken.size());
        for (std::size_t i = 0; i < m_ofBroken.size(); ++i)
            all.emplace_back(m_ofBroken[i], i);
        for (std::size_t i = 0; i < m_ofGood.size(); ++i)
            if (m_ofGood[i] == noPair)
                all.emplace_back(i, noPair);
        return all;
    }

private:
    std::vector<std::size_t> m_ofGood;
    std::vector<std::size_t> m_ofBroken;
};

template <class Id> Id idOf(std::size_t index)
{
    return index == noPair ? Id::None : static_cast<Id>(index);
}

Change presence(std::size_t good, std::size_t broken)
{
    if (good == noPair)
        return Change::Added;
    return broken == noPair ? Change::Removed : Change::Same;
}

// pip and uv install the same wheels, so only conda counts as another installer.
bool isSameRelease(const Package& good, const Package& broken)
{
    const auto sorted = [](Strings tags) {
        std::ranges::sort(tags);
        return tags;
    };
    return good.version == broken.version && good.build == broken.build
        && (good.installer == Installer::Conda) == (broken.installer == Installer::Conda)
        && sorted(good.wheelTags) == sorted(broken.wheelTags)
        && good.editableRoot.empty() == broken.editableRoot.empty();
}

std::vector<PackagePair> pairPackages(const std::vector<Package>& good, const std::vector<Package>& broken)
{
    Matcher matcher(good.size(), broken.size());
    const auto round = [&](auto key) {
        matcher.round([&](bool isGood, std::size_t i) {
            const auto& package = (isGood ? good : broken)[i];
            const std::string name = key(package);
            return name.empty() || package.installer != Installer::Dpkg ? name : "dpkg " + name;
        });
    };
    round([](const Package& package) { return normalPackageName(package.name) + " " + package.version; });
    round([](const Package& package) { return normalPackageName(package.name); });
    round([](const Package& package) { return normalPackageName(package.distribution); }); // pytorch is torch

    std::vector<PackagePair> pairs;
    for (const auto& [before, after] : matcher.pairs()) {
        auto change = presence(before, after);
        // A side knows only the system packages that it reaches, so one that it does not list may well be there.
        if (change != Change::Same && (after != noPair ? broken[after] : good[before]).installer == Installer::Dpkg)
            continue;
        if (change == Change::Same && !isSameRelease(good[before], broken[after]))
            change = Change::Changed;
        pairs.push_back({.name = after != noPair ? broken[after].name : good[before].name,
                         .good = idOf<PackageId>(before),
                         .broken = idOf<PackageId>(after),
                         .change = change});
    }
    std::ranges::stable_sort(pairs, {}, [](const PackagePair& pair) { return lowercase(pair.name); });
    return pairs;
}

// If two twins have the same dependency, the files that the loader finds for it are twins too, whatever their paths.
// Each new pair can lead to more, so this repeats until none is added.
void pairByLoader(Matcher& matcher, const Analysis& good, const Analysis& broken)
{
    for (bool grew = true; std::exchange(grew, false);) {
        for (std::size_t i = 0; i < broken.binaries.size(); ++i) {
            const auto twin = matcher.twinOfBroken(i);
            const auto& object = broken.binaries[i].object;
            if (twin == noPair || !object || !good.binaries[twin].object)
                continue;
            const auto twins = pairEdges(*good.binaries[twin].object, *object);
            for (std::size_t edge = 0; edge < twins.size(); ++edge)
                if (const auto target = object->edges[edge].target;
                    twins[edge] != nullptr && twins[edge]->target != BinaryId::None && target != BinaryId::None)
                    grew |= matcher.join(std::to_underlying(twins[edge]->target), std::to_underlying(target));
        }
    }
}

// One side, as pairFiles() needs it.
struct PairedSide {
    const Comparison& comparison;
    const Analysis& analysis;
    PackageId PackagePair::* packageMember;
    PortablePaths paths{analysis.environment};

    std::size_t ownerOf(const BinaryResult& file) const
    {
        return findPackagePair(comparison, packageMember, file.package);
    }
    std::string folderAndFamily(const BinaryResult& file) const
    {
        return paths.folderOf(file.path) + "/" + libraryFamily(file);
    }
};

// libfoo.a is never the twin of libfoo.so.
std::string archiveMark(const BinaryResult& file)
{
    return file.role == Role::Archive ? " a" : "";
}

Matcher matchFiles(const PairedSide& good, const PairedSide& broken)
{
    Matcher matcher(good.analysis.binaries.size(), broken.analysis.binaries.size());
    const auto pairBy = [&](auto key, Ties ties = Ties::PairInOrder) {
        const auto keyOfFile = [&](bool isGood, std::size_t i) {
            const auto& side = isGood ? good : broken;
            return std::string(key(side, side.analysis.binaries[i]));
        };
        matcher.round(keyOfFile, ties);
    };
    using Side = const PairedSide&;
    using Item = const BinaryResult&;
    // The two files that the user named.
    pairBy([](Side side, Item file) { return file.path == side.analysis.environment.focus ? "focus" : ""; });
    // The same place: within the installation, and then in the file system.
    pairBy([](Side side, Item file) { return side.paths.portable(file.path); });
    pairBy([](Side, Item file) { return file.path; });
    // The same folder, with another hash or version in the name.
    pairBy([](Side side, Item file) { return side.folderAndFamily(file) + " " + file.facts->soname; }, Ties::Leave);
    pairBy([](Side side, Item file) { return side.folderAndFamily(file) + archiveMark(file); });
    // The same job, wherever the file is.
    pairBy([](Side, Item file) { return file.module; });
    pairBy([](Side, Item file) { return file.role == Role::Interpreter ? "interpreter" : ""; });
    pairByLoader(matcher, good.analysis, broken.analysis);
    // The only library of its family that is left: in one package, and then in all.
    const auto packageAndFamily = [](Side side, Item file) {
        const auto owner = side.ownerOf(file);
        return owner == noPair ? "" : std::to_string(owner) + " " + libraryFamily(file) + archiveMark(file);
    };
    pairBy(packageAndFamily, Ties::Leave);
    pairBy([](Side, Item file) { return file.role == Role::Library ? libraryFamily(file) : ""; }, Ties::Leave);
    return matcher;
}

std::vector<FilePair> pairFiles(const Comparison& comparison)
{
    const PairedSide good{comparison, *comparison.good, &PackagePair::good};
    const PairedSide broken{comparison, *comparison.broken, &PackagePair::broken};
    std::vector<FilePair> pairs;
    for (const auto& [before, after] : matchFiles(good, broken).pairs()) {
        FilePair pair{
            .good = idOf<BinaryId>(before), .broken = idOf<BinaryId>(after), .change = presence(before, after)};
        if (after != noPair)
            pair.package = broken.ownerOf(broken.analysis.binaries[after]);
        if (before != noPair && pair.package == noPair)
            pair.package = good.ownerOf(good.analysis.binaries[before]);
        if (pair.change == Change::Same) {
            const auto& was = good.analysis.binaries[before];
            const auto& is = broken.analysis.binaries[after];
            pair.moved = was.path != is.path && good.paths.portable(was.path) != broken.paths.portable(is.path)
                && good.folderAndFamily(was) != broken.folderAndFamily(is)
                && is.path != broken.analysis.environment.focus;
        }
        pairs.push_back(std::move(pair));
    }
    return pairs;
}

} // namespace

std::size_t findPackagePair(const Comparison& comparison, PackageId PackagePair::* side, PackageId id)
{
    const auto found = std::ranges::find(comparison.packages, id, side);
    return id == PackageId::None || found == comparison.packages.end()
        ? noPair
        : static_cast<std::size_t>(found - comparison.packages.begin());
}

std::vector<const Edge*> pairEdges(const LoadedObject& good, const LoadedObject& broken)
{
    Matcher matcher(good.edges.size(), broken.edges.size());
    const auto name = [&](bool isGood, std::size_t i) { return (isGood ? good : broken).edges[i].name; };
    matcher.round(name);
    matcher.round([&](bool isGood, std::size_t i) { return libraryFamily(name(isGood, i)); });
    std::vector<const Edge*> twins(broken.edges.size());
    for (std::size_t i = 0; i < twins.size(); ++i)
        if (const auto twin = matcher.twinOfBroken(i); twin != noPair)
            twins[i] = &good.edges[twin];
    return twins;
}

void pairPackagesAndFiles(Comparison& comparison)
{
    comparison.packages = pairPackages(comparison.good->environment.packages, comparison.broken->environment.packages);
    comparison.files = pairFiles(comparison);
    std::ranges::stable_sort(comparison.files, {}, [&](const FilePair& pair) { return comparison.pathOf(pair); });
    comparison.pairOfGood.resize(comparison.good->binaries.size());
    comparison.pairOfBroken.resize(comparison.broken->binaries.size());
    for (std::size_t i = 0; i < comparison.files.size(); ++i) {
        const auto& pair = comparison.files[i];
        if (pair.good != BinaryId::None)
            comparison.pairOfGood[std::to_underlying(pair.good)] = i;
        if (pair.broken != BinaryId::None)
            comparison.pairOfBroken[std::to_underlying(pair.broken)] = i;
        if (pair.package != noPair)
            comparison.packages[pair.package].files.push_back(i);
    }
}

} // namespace ldscope
