#pragma once

#include "core/simulation/simulate.h"

#include <map>

namespace ldscope {

// The circumstances of a load.
struct Setting {
    std::vector<ModuleId> imports; // what the process has imported
    Need need = Need::Unused;
    std::string context;
    bool requested = false;
    bool program = false;
};

// Turns loads into verdicts and failureGroups. A file may take part in many loads; the most telling one decides.
class VerdictTable {
public:
    explicit VerdictTable(Simulation& simulation);

    const BinaryResult& binary(BinaryId id);
    ModuleId home(BinaryId id);
    bool wasLoaded(BinaryId id) const;       // in any process, or refused by one
    bool wasLoadedAtHome(BinaryId id) const; // with its own package imported, or as --import asked

    void record(const Attempt& attempt, const Setting& setting);
    void leaveUnknown(BinaryId id, std::string reason);
    // Moves the binaries and failureGroups there.
    void finish(SimulationResult& judgement);

private:
    enum class Rank : std::uint8_t { None, Unused, Elsewhere, FailsElsewhere, AtHome, OpenedAtHome, Requested };

    BinaryResult& edit(BinaryId id);
    void decide(BinaryId id, const Attempt& attempt, const Setting& setting, const std::string& excuse);
    std::string reasonUnknown(const Attempt& attempt);
    void addIncidents(const Attempt& attempt, const Setting& setting);

    Simulation& m_simulation;
    std::deque<BinaryResult> m_binaries;
    std::vector<Rank> m_ranks;
    std::vector<ModuleId> m_homes;
    std::vector<FailureGroup> m_incidents;
    std::map<std::tuple<BinaryId, Failure::Kind, BinaryId, std::string, bool>, std::size_t> m_incidentIndex;
};

} // namespace ldscope
