#include "core/diagnosis/rule_context.h"

#include "core/base/paths.h"
#include "core/environment/requirements.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace ldscope {
namespace {

template <class T, class Key> void appendNew(std::vector<T>& items, std::vector<T>& more, Key key)
{
    std::unordered_set<std::string> known;
    for (const auto& item : items)
        known.insert(std::invoke(key, item));
    for (auto& item : more)
        if (known.insert(std::invoke(key, item)).second)
            items.push_back(std::move(item));
}

} // namespace

RuleContext::RuleContext(Analysis& analysis, Simulation& simulation, const SimulationResult& simulated)
    : m_analysis(analysis)
    , m_simulation(simulation)
    , m_simulated(simulated)
    , m_nearestExports(simulation.catalog())
{
}

std::string RuleContext::path(BinaryId id) const
{
    return m_analysis.display(realPath(id));
}

std::string RuleContext::name(BinaryId id) const
{
    return std::string(fileName(realPath(id)));
}

PackageId RuleContext::owner(BinaryId id) const
{
    return id == BinaryId::None ? PackageId::None : m_simulation.ownership().ownerOf(realPath(id));
}

std::string RuleContext::label(BinaryId id) const
{
    return owner(id) == PackageId::None ? name(id) : environment().package(owner(id)).label();
}

std::string RuleContext::ownerKey(BinaryId id) const
{
    if (owner(id) == PackageId::None)
        return path(id);
    const auto& package = environment().package(projectOf(environment(), owner(id)));
    return normalPackageName(package.distribution.empty() ? package.name : package.distribution);
}

std::string RuleContext::describeFile(BinaryId id) const
{
    return owner(id) == PackageId::None ? path(id) : fmt::format("{} in {}", name(id), label(id));
}

void RuleContext::addPackage(Finding& finding, PackageId package) const
{
    if (package == PackageId::None)
        return;
    const auto& involved = environment().package(package);
    const auto [why, isNew] = m_whyInstalled.try_emplace(package);
    if (isNew)
        why->second = whyInstalled(environment(), package);
    FindingPackage entry{involved.name, involved.version, why->second};
    if (!std::ranges::contains(finding.packages, entry))
        finding.packages.push_back(std::move(entry));
}

void RuleContext::add(Finding finding)
{
    std::erase(finding.evidence, "");
    auto& findings = m_analysis.findings;
    const auto same = std::ranges::find_if(
        findings, [&](const Finding& other) { return other.kind == finding.kind && other.cause == finding.cause; });
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
        return;
    }
    if (finding.severity < same->severity)
        std::swap(*same, finding);
    for (const auto list : {&Finding::binaries, &Finding::related})
        appendNew((*same).*list, finding.*list, std::identity());
    appendNew(same->symbols, finding.symbols, &FindingSymbol::name);
    appendNew(same->packages, finding.packages, &FindingPackage::name);
}

void RuleContext::markFailing(BinaryId id, std::string reason)
{
    if (auto& binary = m_analysis.binaries.at(static_cast<std::size_t>(id)); binary.verdict != Verdict::Fails) {
        binary.verdict = Verdict::Fails;
        binary.reason = std::move(reason);
    }
}

void RuleContext::addEvidence(std::size_t finding, std::string sentence)
{
    addUnique(m_analysis.findings.at(finding).evidence, std::move(sentence));
}

void RuleContext::addInventory(std::string title, Strings lines)
{
    m_analysis.inventory.emplace_back(std::move(title), std::move(lines));
}

} // namespace ldscope
