#include "core/compare/suspect_ranking.h"

#include "core/base/paths.h"
#include "core/compare/pairing.h"
#include "core/compare/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

const Package* ownerOf(const Analysis& side, BinaryId file)
{
    if (file == BinaryId::None || side.binary(file).package == PackageId::None)
        return nullptr;
    return &side.environment.package(side.binary(file).package);
}

// The name that it is asked for by.
std::string libraryName(const Comparison& comparison, const FilePair& pair)
{
    const auto& file =
        pair.broken != BinaryId::None ? comparison.broken->binary(pair.broken) : comparison.good->binary(pair.good);
    return std::string(
        fileName(file.role == Role::Library && !file.facts->soname.empty() ? file.facts->soname : file.path));
}

std::string whatBecameOf(const Comparison& comparison, const FilePair& file)
{
    const auto path = comparison.pathOf(file);
    if (file.change == Change::Added)
        return path + " is new";
    if (file.change == Change::Removed)
        return path + " is gone";
    const auto before = comparison.good->display(file.good);
    if (file.moved || fileName(before) != fileName(path))
        return fmt::format("{} takes the place of {}", path, before);
    return path + " is another build";
}

std::string propertyInWords(const PropertyPair& property)
{
    if (property.good.empty())
        return fmt::format("{} is now {}", property.name, property.broken);
    if (property.broken.empty())
        return fmt::format("{} is no longer {}", property.name, property.good);
    return changeInWords(property.kind == PropertyPair::Kind::Platform ? "the platform" : property.name, property.good,
                         property.broken);
}

} // namespace

SuspectRanking::SuspectRanking(const Comparison& comparison)
    : m_comparison(comparison)
{
}

void SuspectRanking::beginFinding(std::size_t finding)
{
    m_finding = finding;
}

void SuspectRanking::add(Suspect suspect, Weight weight, const Strings& effects)
{
    const Score score{m_comparison.newFindings[m_finding].severity == Severity::Error, weight};
    suspect.chain.insert(suspect.chain.end(), effects.begin(), effects.end());
    suspect.findings = {m_finding};
    const auto known =
        std::ranges::find(m_entries, suspect.subject, [](const Entry& entry) { return entry.suspect.subject; });
    if (known == m_entries.end()) {
        m_entries.push_back({std::move(suspect), score});
    } else if (score > known->score) {
        std::ranges::remove_copy(known->suspect.findings, std::back_inserter(suspect.findings), m_finding);
        *known = {std::move(suspect), score};
    } else if (weight > Weight::Nearby && !std::ranges::contains(known->suspect.findings, m_finding)) {
        known->suspect.findings.push_back(m_finding);
    }
}

// The changed package that brought a file's change, or noPair. A system package does not count, since the user cannot
// pin it. Nor does the owner of a leftover: a new file in a package's folder that its manifest does not list.
std::size_t SuspectRanking::packageBehind(const FilePair& file) const
{
    for (const bool isGood : {false, true}) {
        const auto& side = *(isGood ? m_comparison.good : m_comparison.broken);
        const auto id = isGood ? file.good : file.broken;
        const auto* owner = ownerOf(side, id);
        if (owner == nullptr || owner->installer == Installer::Dpkg)
            continue;
        const auto pair =
            findPackagePair(m_comparison, isGood ? &PackagePair::good : &PackagePair::broken, side.binary(id).package);
        const auto& package = m_comparison.packages[pair];
        const bool isLeftover = !isGood && file.change == Change::Added && package.onlyFilesDiffer
            && !std::ranges::contains(owner->nativeFiles, side.binary(id).path);
        if (package.change != Change::Same && !isLeftover)
            return pair;
    }
    return noPair;
}

void SuspectRanking::addFileSuspect(std::size_t file, Weight weight, const Strings& effects)
{
    const auto& pair = m_comparison.files[file];
    if (pair.change == Change::Same)
        return;
    Strings chain{whatBecameOf(m_comparison, pair)};
    if (const auto package = packageBehind(pair); package != noPair) {
        chain.insert(chain.end(), effects.begin(), effects.end());
        addPackageSuspect(package, weight, chain, file);
        return;
    }
    const Subject subject{Subject::Kind::Library, file};
    const auto [good, broken] = versionsOf(m_comparison, pair);
    auto name = libraryName(m_comparison, pair);
    if (pair.change == Change::Changed && good != broken) {
        if (!pair.moved)
            chain.clear();
        chain.insert(chain.begin(), changeInWords(pair.moved ? name : m_comparison.pathOf(pair), good, broken));
    }
    add({.subject = subject,
         .remedy = subject,
         .name = std::move(name),
         .good = good,
         .broken = broken,
         .chain = std::move(chain),
         .file = file},
        weight, effects);
}

void SuspectRanking::addPackageSuspect(std::size_t package, Weight weight, const Strings& effects, std::size_t file)
{
    if (package == noPair || m_comparison.packages[package].change == Change::Same)
        return;
    const auto& pair = m_comparison.packages[package];
    const auto& side = pair.broken != PackageId::None ? *m_comparison.broken : *m_comparison.good;
    if (side.environment.package(pair.broken != PackageId::None ? pair.broken : pair.good).installer == Installer::Dpkg)
        return;
    const auto versionIn = [](const Analysis& analysis, PackageId id) {
        return id == PackageId::None ? std::string() : analysis.environment.package(id).version;
    };
    const Subject subject{Subject::Kind::Package, package};
    const auto [good, broken] = versionsOf(m_comparison, pair);
    add({.subject = subject,
         .remedy = subject,
         .name = pair.name,
         .good = versionIn(*m_comparison.good, pair.good),
         .broken = versionIn(*m_comparison.broken, pair.broken),
         .chain = {changeInWords(pair.name, good, broken)},
         .file = file},
        weight, effects);
}

void SuspectRanking::addPropertySuspect(std::size_t property, Weight weight, const Strings& effects)
{
    if (property == noPair || m_comparison.properties[property].change == Change::Same)
        return;
    const auto& value = m_comparison.properties[property];
    Subject subject{Subject::Kind::Variable, property};
    if (value.kind != PropertyPair::Kind::Variable)
        subject.kind =
            value.kind == PropertyPair::Kind::Platform ? Subject::Kind::Platform : Subject::Kind::Interpreter;
    add({.subject = subject,
         .remedy = subject,
         .name = value.kind == PropertyPair::Kind::Variable ? value.name : lowercase(value.name),
         .good = value.good,
         .broken = value.broken,
         .chain = {propertyInWords(value)}},
        weight, effects);
}

void SuspectRanking::addCopySuspect(std::size_t goodFile, std::size_t brokenFile, std::size_t property,
                                    const Strings& effects)
{
    const FilePair copies{.good = m_comparison.files[goodFile].good, .broken = m_comparison.files[brokenFile].broken};
    const auto [good, broken] = versionsOf(m_comparison, copies);
    const auto name = libraryName(m_comparison, copies);
    const auto cause = fmt::format("{} is {} ({}) instead of {} ({})", name, m_comparison.pathOf(copies), broken,
                                   m_comparison.good->display(copies.good), good);
    add({.subject = {Subject::Kind::Library, brokenFile},
         .remedy = {Subject::Kind::Variable, property},
         .name = name,
         .good = good,
         .broken = broken,
         .chain = {fmt::format("{}, by way of {}", cause, m_comparison.properties[property].name)},
         .file = brokenFile},
        Weight::Certain, effects);
    Strings chain{cause};
    chain.insert(chain.end(), effects.begin(), effects.end());
    addPropertySuspect(property, Weight::Likely, chain);
}

std::vector<Suspect> SuspectRanking::ranked() &&
{
    // A change that is merely nearby is kept only if nothing better explains its finding.
    const auto isNear = [](const Entry& entry) { return entry.score.weight == Weight::Nearby; };
    std::vector<bool> explained(m_comparison.newFindings.size());
    for (const auto& entry : m_entries)
        for (const auto finding : entry.suspect.findings)
            explained[finding] = explained[finding] || !isNear(entry);
    std::erase_if(m_entries,
                  [&](const Entry& entry) { return isNear(entry) && explained[entry.suspect.findings.front()]; });
    std::ranges::stable_sort(m_entries, std::greater<>(),
                             [](const Entry& entry) { return std::pair(entry.score, entry.suspect.findings.size()); });
    std::vector<Suspect> suspects;
    suspects.reserve(m_entries.size());
    for (auto& entry : m_entries)
        suspects.push_back(std::move(entry.suspect));
    return suspects;
}

} // namespace ldscope
