#include "core/compare/pairing.h"

#include "core/base/paths.h"
#include "core/compare/portable.h"

#include <algorithm>

namespace ldscope {
namespace {

// Pairs two lists in rounds, each with a looser key than the one before. An empty key takes no part.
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

    // `key(isGood, index)`. Several with one key are paired in order, unless the key is `onlyIfUnique`.
    template <class Key> void round(Key key, bool onlyIfUnique = false)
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
            if (!onlyIfUnique || (sides[0].size() == 1 && sides[1].size() == 1))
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

// pip and uv install the same wheels.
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

// Two libraries are twins, whatever their names, if twins get them by asking for the same thing.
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

std::size_t ownerPair(const Comparison& comparison, bool isGood, std::size_t file)
{
    const auto owner = (isGood ? comparison.good : comparison.broken)->binaries[file].package;
    return findPackagePair(comparison, isGood ? &PackagePair::good : &PackagePair::broken, owner);
}

void pairFiles(Comparison& comparison)
{
    const auto& good = *comparison.good;
    const auto& broken = *comparison.broken;
    const Places goodPlaces(good.environment);
    const Places brokenPlaces(broken.environment);
    const auto file = [&](bool isGood, std::size_t i) -> const BinaryResult& {
        return (isGood ? good : broken).binaries[i];
    };
    const auto places = [&](bool isGood) -> const Places& { return isGood ? goodPlaces : brokenPlaces; };
    const auto looseKey = [&](bool isGood, std::size_t i) {
        return places(isGood).folderOf(file(isGood, i).path) + "/" + familyOf(file(isGood, i));
    };
    const auto isArchive = [&](bool isGood, std::size_t i) {
        return file(isGood, i).role == Role::Archive ? " a" : "";
    };

    Matcher matcher(good.binaries.size(), broken.binaries.size());
    matcher.round([&](bool isGood, std::size_t i) {
        return std::string(file(isGood, i).path == (isGood ? good : broken).environment.focus ? "focus" : "");
    });
    matcher.round([&](bool isGood, std::size_t i) { return places(isGood).portable(file(isGood, i).path); });
    matcher.round([&](bool isGood, std::size_t i) { return file(isGood, i).path; });
    matcher.round([&](bool isGood, std::size_t i) { return looseKey(isGood, i) + " " + file(isGood, i).facts->soname; },
                  true);
    matcher.round([&](bool isGood, std::size_t i) { return looseKey(isGood, i) + isArchive(isGood, i); });
    matcher.round([&](bool isGood, std::size_t i) { return file(isGood, i).module; });
    matcher.round([&](bool isGood, std::size_t i) {
        return std::string(file(isGood, i).role == Role::Interpreter ? "interpreter" : "");
    });
    pairByLoader(matcher, good, broken);
    matcher.round(
        [&](bool isGood, std::size_t i) {
            const auto owner = ownerPair(comparison, isGood, i);
            return owner == noPair ? ""
                                   : std::to_string(owner) + " " + familyOf(file(isGood, i)) + isArchive(isGood, i);
        },
        true);
    matcher.round([&](bool isGood,
                      std::size_t i) { return file(isGood, i).role == Role::Library ? familyOf(file(isGood, i)) : ""; },
                  true);

    for (const auto& [before, after] : matcher.pairs()) {
        FilePair pair{
            .good = idOf<BinaryId>(before), .broken = idOf<BinaryId>(after), .change = presence(before, after)};
        if (after != noPair)
            pair.package = ownerPair(comparison, false, after);
        if (before != noPair && pair.package == noPair)
            pair.package = ownerPair(comparison, true, before);
        if (pair.change == Change::Same) {
            const auto& was = file(true, before);
            const auto& is = file(false, after);
            pair.moved = was.path != is.path && goodPlaces.portable(was.path) != brokenPlaces.portable(is.path)
                && looseKey(true, before) != looseKey(false, after) && is.path != broken.environment.focus;
        }
        comparison.files.push_back(std::move(pair));
    }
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
    matcher.round([&](bool isGood, std::size_t i) { return familyOf(name(isGood, i)); });
    std::vector<const Edge*> twins(broken.edges.size());
    for (std::size_t i = 0; i < twins.size(); ++i)
        if (const auto twin = matcher.twinOfBroken(i); twin != noPair)
            twins[i] = &good.edges[twin];
    return twins;
}

void pairPackagesAndFiles(Comparison& comparison)
{
    comparison.packages = pairPackages(comparison.good->environment.packages, comparison.broken->environment.packages);
    pairFiles(comparison);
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
