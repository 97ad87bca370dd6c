#include "core/compare/suspect_ranking.h"

#include "core/base/paths.h"
#include "core/compare/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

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
    const auto& path = file.path;
    if (file.change == Change::Added)
        return path + " is new";
    if (file.change == Change::Removed)
        return path + " is gone";
    const auto before = comparison.good->display(file.good);
    if (file.moved || fileName(before) != fileName(path))
        return fmt::format("{} takes the place of {}", path, before);
    return path + " is another build";
}

} // namespace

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
    for (const auto* owner : {ownerOf(*m_comparison.broken, file.broken), ownerOf(*m_comparison.good, file.good)}) {
        if (owner == nullptr || owner->installer == Installer::Dpkg)
            continue;
        const auto pair = m_comparison.packagePair(owner);
        const auto& package = m_comparison.packages[pair];
        const bool isLeftover = file.change == Change::Added && package.onlyFilesDiffer
            && !std::ranges::contains(owner->nativeFiles, m_comparison.broken->binary(file.broken).path);
        if (package.change != Change::Same && !isLeftover)
            return pair;
    }
    return noPair;
}

void SuspectRanking::addFileSuspect(std::size_t file, Weight weight, const Strings& effects)
{
    if (file == noPair || m_comparison.files[file].change == Change::Same)
        return;
    const auto& pair = m_comparison.files[file];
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
        chain.insert(chain.begin(), changeInWords("release", pair.moved ? name : pair.path, good, broken));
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
    if ((pair.broken ? pair.broken : pair.good)->installer == Installer::Dpkg)
        return;
    const Subject subject{Subject::Kind::Package, package};
    const auto [good, broken] = versionsOf(pair);
    add({.subject = subject,
         .remedy = subject,
         .name = pair.name,
         .good = pair.good ? pair.good->version : "",
         .broken = pair.broken ? pair.broken->version : "",
         .chain = {changeInWords("release", pair.name, good, broken)},
         .file = file},
        weight, effects);
}

void SuspectRanking::addPropertySuspect(std::size_t property, Weight weight, const Strings& effects)
{
    if (property == noPair || m_comparison.properties[property].change == Change::Same)
        return;
    const auto& value = m_comparison.properties[property];
    const Subject subject{value.kind, property};
    add({.subject = subject,
         .remedy = subject,
         .name = value.kind == Subject::Kind::Variable ? value.name : lowercase(value.name),
         .good = value.good,
         .broken = value.broken,
         .chain = {changeInWords(nameOf(value.kind), value)}},
        weight, effects);
}

void SuspectRanking::addCopySuspect(std::size_t goodFile, std::size_t brokenFile, std::size_t property,
                                    const Strings& effects)
{
    const FilePair copies{.good = m_comparison.files[goodFile].good, .broken = m_comparison.files[brokenFile].broken};
    const auto [good, broken] = versionsOf(m_comparison, copies);
    const auto name = libraryName(m_comparison, copies);
    const auto cause = fmt::format("{} is {} ({}) instead of {} ({})", name, m_comparison.files[brokenFile].path,
                                   broken, m_comparison.good->display(copies.good), good);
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
    return m_entries | std::views::transform(&Entry::suspect) | std::ranges::to<std::vector>();
}

} // namespace ldscope
