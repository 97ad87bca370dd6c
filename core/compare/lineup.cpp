#include "core/compare/lineup.h"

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

std::string settingInWords(const PropertyPair& setting)
{
    if (setting.good.empty())
        return fmt::format("{} is now {}", setting.name, setting.broken);
    if (setting.broken.empty())
        return fmt::format("{} is no longer {}", setting.name, setting.good);
    return changeInWords(setting.kind == PropertyPair::Kind::Platform ? "the platform" : setting.name, setting.good,
                         setting.broken);
}

} // namespace

Lineup::Lineup(const Comparison& comparison)
    : m_comparison(comparison)
{
}

void Lineup::beginFinding(std::size_t finding)
{
    m_finding = finding;
}

void Lineup::add(Suspect suspect, Weight weight, const Strings& effects)
{
    // Any cause of an error outranks every cause of a warning.
    const bool isError = m_comparison.newFindings[m_finding].severity == Severity::Error;
    const int score = std::to_underlying(weight) + (isError ? 100 : 0);
    auto entry =
        std::ranges::find(m_entries, suspect.subject, [](const Entry& known) { return known.suspect.subject; });
    if (entry == m_entries.end())
        entry = m_entries.emplace(entry);
    auto findings = entry->suspect.findings;
    if (score > entry->score) {
        suspect.chain.insert(suspect.chain.end(), effects.begin(), effects.end());
        *entry = {std::move(suspect), score};
        std::erase(findings, m_finding);
        findings.insert(findings.begin(), m_finding);
    } else if (weight > Weight::Near && !std::ranges::contains(findings, m_finding)) {
        findings.push_back(m_finding);
    }
    entry->suspect.findings = std::move(findings);
}

// A system package is not the user's to pin, and a leftover is no part of its package: those files stand alone.
std::size_t Lineup::packageBehind(const FilePair& file) const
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

void Lineup::accuseFile(std::size_t file, Weight weight, const Strings& effects)
{
    const auto& pair = m_comparison.files[file];
    if (pair.change == Change::Same)
        return;
    Strings chain{whatBecameOf(m_comparison, pair)};
    if (const auto package = packageBehind(pair); package != noPair) {
        chain.insert(chain.end(), effects.begin(), effects.end());
        accusePackage(package, weight, chain, file);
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
    add({subject, subject, std::move(name), good, broken, std::move(chain), {}, file}, weight, effects);
}

void Lineup::accusePackage(std::size_t package, Weight weight, const Strings& effects, std::size_t file)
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
    add({subject,
         subject,
         pair.name,
         versionIn(*m_comparison.good, pair.good),
         versionIn(*m_comparison.broken, pair.broken),
         {changeInWords(pair.name, good, broken)},
         {},
         file},
        weight, effects);
}

void Lineup::accuseSetting(std::size_t setting, Weight weight, const Strings& effects)
{
    if (setting == noPair || m_comparison.properties[setting].change == Change::Same)
        return;
    const auto& value = m_comparison.properties[setting];
    Subject subject{Subject::Kind::Variable, setting};
    if (value.kind != PropertyPair::Kind::Variable)
        subject.kind =
            value.kind == PropertyPair::Kind::Platform ? Subject::Kind::Platform : Subject::Kind::Interpreter;
    add({subject,
         subject,
         value.kind == PropertyPair::Kind::Variable ? value.name : lowercase(value.name),
         value.good,
         value.broken,
         {settingInWords(value)}},
        weight, effects);
}

void Lineup::accuseCopy(std::size_t goodFile, std::size_t brokenFile, std::size_t setting, const Strings& effects)
{
    const FilePair copies{.good = m_comparison.files[goodFile].good, .broken = m_comparison.files[brokenFile].broken};
    const auto [good, broken] = versionsOf(m_comparison, copies);
    const auto name = libraryName(m_comparison, copies);
    const auto cause = fmt::format("{} is {} ({}) instead of {} ({})", name, m_comparison.pathOf(copies), broken,
                                   m_comparison.good->display(copies.good), good);
    add({{Subject::Kind::Library, brokenFile},
         {Subject::Kind::Variable, setting},
         name,
         good,
         broken,
         {fmt::format("{}, by way of {}", cause, m_comparison.properties[setting].name)},
         {},
         brokenFile},
        Weight::Certain, effects);
    Strings chain{cause};
    chain.insert(chain.end(), effects.begin(), effects.end());
    accuseSetting(setting, Weight::Likely, chain);
}

std::vector<Suspect> Lineup::ranked() &&
{
    // Mere nearness is worth telling only about a finding that nothing else explains.
    const auto isNear = [](const Entry& entry) { return entry.score % 100 == std::to_underlying(Weight::Near); };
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
