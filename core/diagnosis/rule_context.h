#pragma once

#include "core/analysis/analysis.h"
#include "core/diagnosis/nearest_exports.h"
#include "core/simulation/simulate.h"

namespace ldscope {

// What a rule can ask, and where it leaves its findings. Rules read files only through the environment's
// Source, so that they work on wheels and snapshots too.
class RuleContext {
public:
    RuleContext(Analysis& analysis, Simulation& simulation, const SimulationResult& simulated);

    const Analysis& analysis() const { return m_analysis; } // with the findings so far
    const Environment& environment() const { return m_analysis.environment; }
    const SimulationResult& simulated() const { return m_simulated; }
    Simulation& simulation() const { return m_simulation; } // for a PythonProcess of one's own
    NearestExports& nearestExports() { return m_nearestExports; }

    // These also take the files that a rule's own simulation meets, which the analysis does not list.
    const Binary& facts(BinaryId id) const { return m_simulation.catalog().binary(id); }
    const std::string& realPath(BinaryId id) const { return m_simulation.catalog().path(id); }
    std::string path(BinaryId id) const; // as reports give it
    std::string name(BinaryId id) const; // the file's name
    PackageId owner(BinaryId id) const;
    std::string label(BinaryId id) const;        // "torch 2.5.1"; the file's name if nothing owns it
    std::string ownerKey(BinaryId id) const;     // for a cause: the owner's name, else the path
    std::string describeFile(BinaryId id) const; // "libc10.so in torch 2.5.1"; the path if nothing owns it

    // Lists a package in a finding, once, with why it is installed. The first is the one at fault.
    void addPackage(Finding& finding, PackageId package) const;
    void addPackage(Finding& finding, BinaryId id) const { addPackage(finding, owner(id)); }

    // Folds it into an earlier finding of the same kind and cause.
    void add(Finding finding);
    // For a file that the loader accepts, and whose import fails all the same.
    void markFailing(BinaryId id, std::string reason);
    void addEvidence(std::size_t finding, std::string sentence); // by its index in analysis().findings
    void addInventory(std::string title, Strings lines);

private:
    Analysis& m_analysis;
    Simulation& m_simulation;
    const SimulationResult& m_simulated;
    NearestExports m_nearestExports;
    mutable std::map<PackageId, std::string> m_whyInstalled;
};

} // namespace ldscope
