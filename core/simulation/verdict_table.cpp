#include "core/simulation/verdict_table.h"

#include "core/environment/requirements.h"
#include "core/simulation/roles.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

BinaryId fileAtFault(const Failure& failure, const Attempt& attempt)
{
    if (failure.requester != BinaryId::None)
        return failure.requester;
    return failure.file != BinaryId::None ? failure.file : attempt.binary;
}

// `file`, then the members of the load that need it, directly or not.
std::vector<BinaryId> failingThrough(BinaryId file, const Attempt& attempt)
{
    std::vector<BinaryId> failing{file};
    for (std::size_t next = 0; next < failing.size(); ++next)
        for (const auto& object : attempt.load->group)
            if (object->fails && std::ranges::contains(object->edges, failing[next], &Edge::target)
                && !std::ranges::contains(failing, object->binary))
                failing.push_back(object->binary);
    if (!std::ranges::contains(failing, attempt.binary))
        failing.push_back(attempt.binary);
    std::erase(failing, BinaryId::None);
    return failing;
}

std::string firstMessage(const Load& load, const LoadedObject* object)
{
    const auto& failures = object == nullptr || object->failures.empty() ? load.failures : object->failures;
    return failures.empty() ? "" : failures.front().message;
}

} // namespace

VerdictTable::VerdictTable(Simulation& simulation)
    : m_simulation(simulation)
{
}

BinaryResult& VerdictTable::edit(BinaryId id)
{
    while (m_binaries.size() < m_simulation.catalog().size()) {
        const auto& added =
            m_binaries.emplace_back(describeBinary(m_simulation, static_cast<BinaryId>(m_binaries.size())));
        m_ranks.push_back(Rank::None);
        const bool joinsPython =
            added.role == Role::Extension || added.role == Role::Plugin || added.role == Role::Library;
        m_homes.push_back(added.inTarget && joinsPython ? homeOf(m_simulation, added) : ModuleId::None);
    }
    return m_binaries[static_cast<std::size_t>(id)];
}

const BinaryResult& VerdictTable::binary(BinaryId id)
{
    return edit(id);
}

ModuleId VerdictTable::home(BinaryId id)
{
    edit(id);
    return m_homes[static_cast<std::size_t>(id)];
}

bool VerdictTable::wasLoaded(BinaryId id) const
{
    return m_ranks.at(static_cast<std::size_t>(id)) != Rank::None;
}

bool VerdictTable::wasLoadedAtHome(BinaryId id) const
{
    return m_ranks.at(static_cast<std::size_t>(id)) >= Rank::OpenedAtHome;
}

void VerdictTable::leaveUnknown(BinaryId id, std::string reason)
{
    edit(id).reason = std::move(reason);
}

// A wheel on its own may count on symbols that a dependency puts into the process.
std::string VerdictTable::reasonUnknown(const Attempt& attempt)
{
    const auto& environment = m_simulation.environment();
    const auto& load = *attempt.load;
    const auto isLooseSymbol = [](const Failure& failure) {
        return failure.kind == Failure::Kind::SymbolMissing && failure.file == BinaryId::None;
    };
    if (environment.complete || load.failures.empty() || attempt.binary == BinaryId::None
        || !std::ranges::all_of(load.failures, isLooseSymbol))
        return {};
    const auto owner = binary(attempt.binary).package;
    const auto isOthers = [&](const ObjectPtr& object) {
        return binary(object->binary).inTarget && binary(object->binary).package != owner;
    };
    if (owner == PackageId::None || std::ranges::any_of(load.group, isOthers))
        return {};
    Strings absent;
    for (const auto& requirement : requirementsOf(environment, environment.package(owner)))
        if (requirement.kind == Requirement::Kind::Needed && requirement.installed == PackageId::None)
            absent.push_back(requirement.name);
    return absent.empty() ? ""
                          : fmt::format("{} may come from a dependency that was not supplied: {}",
                                        load.failures.front().name, listInWords(absent));
}

void VerdictTable::decide(BinaryId id, const Attempt& attempt, const Setting& setting, const std::string& excuse)
{
    auto& judged = edit(id);
    const auto& load = *attempt.load;
    const auto member = std::ranges::find(load.group, id, &LoadedObject::binary);
    const auto object = member == load.group.end() ? nullptr : *member;
    const bool opened = id == attempt.binary;
    const bool fails = opened ? !load.failures.empty() : !object || object->fails;
    const bool atHome = home(id) == ModuleId::None ? opened && setting.imports.empty()
                                                   : std::ranges::contains(setting.imports, home(id));
    judged.need = std::max(judged.need, setting.need);

    auto rank = fails ? Rank::FailsElsewhere : Rank::Elsewhere;
    if (setting.requested || judged.role == Role::Interpreter)
        rank = Rank::Requested;
    else if (setting.need == Need::Unused)
        rank = Rank::Unused;
    else if (atHome)
        rank = opened ? Rank::OpenedAtHome : Rank::AtHome;
    auto& best = m_ranks[static_cast<std::size_t>(id)];
    const bool isCured = rank == Rank::Unused && !fails && judged.verdict != Verdict::Loads;
    if (rank < best || (rank == best && !isCured && !(rank == Rank::Requested && opened && fails)))
        return;
    best = rank;
    judged.load = attempt.load;
    judged.object = object;
    judged.context = setting.context;
    if (!fails) {
        judged.reason = object ? object->unknown : load.unknown;
        judged.verdict = judged.reason.empty() ? Verdict::Loads : Verdict::Unknown;
    } else if (!excuse.empty()) {
        judged.verdict = Verdict::Unknown;
        judged.reason = excuse;
    } else if (setting.need == Need::Unused && object) {
        judged.verdict = Verdict::Unknown;
        judged.reason = "nothing that ldscope can see loads it, and what does may first load what it lacks: "
            + firstMessage(load, object.get());
    } else {
        judged.verdict = Verdict::Fails;
        judged.reason = firstMessage(load, opened ? nullptr : object.get());
    }
}

void VerdictTable::record(const Attempt& attempt, const Setting& setting)
{
    const auto& load = *attempt.load;
    const auto excuse = reasonUnknown(attempt);
    if (attempt.binary != BinaryId::None) {
        auto& opened = edit(attempt.binary);
        if (attempt.imported != ModuleId::None) {
            opened.role = Role::Extension;
            opened.module = m_simulation.modules().at(attempt.imported).name;
        } else if (opened.role == Role::Library && attempt.origin.module != ModuleId::None && opened.inTarget
                   && std::ranges::contains(setting.imports, home(attempt.binary))) {
            opened.role = Role::Plugin;
        }
        decide(attempt.binary, attempt, setting, excuse);
    }
    for (const auto& object : load.group)
        if (object->binary != attempt.binary)
            decide(object->binary, attempt, setting, excuse);
    // What the loader refused, or passed over for want of anything better, was needed all the same.
    for (const auto& failure : load.failures)
        for (const auto& candidate : failure.edge.candidates)
            if (candidate.binary != BinaryId::None && candidate.binary != attempt.binary
                && !load.find(candidate.binary))
                decide(candidate.binary, attempt, setting, excuse);
    if (excuse.empty())
        addIncidents(attempt, setting);
}

void VerdictTable::addIncidents(const Attempt& attempt, const Setting& setting)
{
    std::vector<FailureGroup> found;
    for (const auto& failure : attempt.load->failures) {
        const auto file = fileAtFault(failure, attempt);
        const bool comesInGroups =
            failure.kind == Failure::Kind::SymbolMissing || failure.kind == Failure::Kind::VersionMissing;
        auto incident = std::ranges::find_if(found, [&](const FailureGroup& other) {
            return comesInGroups && other.file == file && other.kind() == failure.kind;
        });
        if (incident == found.end())
            incident = found.insert(incident,
                                    {file,
                                     {},
                                     attempt,
                                     setting.need,
                                     setting.imports,
                                     setting.requested,
                                     setting.program,
                                     failingThrough(file, attempt)});
        incident->failures.push_back(failure);
    }
    for (auto& incident : found) {
        const auto& first = incident.failures.front();
        const auto [known, isNew] = m_incidentIndex.try_emplace(
            {incident.file, first.kind, first.file, first.name, incident.program}, m_incidents.size());
        if (isNew) {
            m_incidents.push_back(std::move(incident));
            continue;
        }
        auto& kept = m_incidents[known->second];
        if (incident.need > kept.need)
            std::swap(kept, incident);
        if (incident.need != Need::Unused || kept.need == Need::Unused)
            for (const auto id : incident.broken)
                if (!std::ranges::contains(kept.broken, id))
                    kept.broken.push_back(id);
    }
}

void VerdictTable::finish(SimulationResult& judgement)
{
    if (m_simulation.catalog().size() > 0)
        edit(static_cast<BinaryId>(m_simulation.catalog().size() - 1));
    for (auto& judged : m_binaries)
        if (judged.verdict == Verdict::Unknown && judged.reason.empty())
            judged.reason = "a loader looked at it and took another";
    judgement.binaries.assign(std::make_move_iterator(m_binaries.begin()), std::make_move_iterator(m_binaries.end()));
    std::ranges::stable_sort(m_incidents, std::greater<>(), &FailureGroup::need);
    judgement.failureGroups = std::move(m_incidents);
}

} // namespace ldscope
