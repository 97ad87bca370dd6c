#pragma once

#include "core/diagnosis/nearest_exports.h"
#include "core/simulation/judgement.h"

namespace ldscope {

// What a rule can ask, and where it leaves its findings. Rules read files only through the environment's
// Source, so that they work on wheels and snapshots too.
class Inquiry {
public:
    Inquiry(Analysis& analysis, Simulation& simulation, const Judgement& judgement);

    const Analysis& analysis() const { return m_analysis; } // with the findings so far
    const Environment& environment() const { return m_analysis.environment; }
    const Judgement& judgement() const { return m_judgement; }
    Simulation& simulation() const { return m_simulation; } // for a PythonProcess of one's own
    NearestExports& nearestExports() { return m_nearestExports; }

    // These also take the files that a rule's own simulation meets, which the analysis does not list.
    const Binary& facts(BinaryId id) const { return m_simulation.catalog().binary(id); }
    const std::string& realPath(BinaryId id) const { return m_simulation.catalog().path(id); }
    std::string path(BinaryId id) const; // as reports give it
    std::string name(BinaryId id) const; // the file's name
    PackageId owner(BinaryId id) const;
    std::string label(BinaryId id) const;  // "torch 2.5.1"; the file's name if nothing owns it
    std::string party(BinaryId id) const;  // for a cause: the owner's name, else the path
    std::string within(BinaryId id) const; // "libc10.so in torch 2.5.1"; the path if nothing owns it

    // Lists a package in a finding, once, with why it is installed. The first is the one at fault.
    void involve(Finding& finding, PackageId package) const;
    void involve(Finding& finding, BinaryId id) const { involve(finding, owner(id)); }

    // Folds it into an earlier finding of the same kind and cause.
    void add(Finding finding);
    // For a file that the loader accepts, and whose import fails all the same.
    void markFailing(BinaryId id, std::string reason);
    void addEvidence(std::size_t finding, std::string sentence); // by its index in analysis().findings
    void addInventory(std::string title, Strings lines);

private:
    Analysis& m_analysis;
    Simulation& m_simulation;
    const Judgement& m_judgement;
    NearestExports m_nearestExports;
    mutable std::map<PackageId, std::string> m_whyInstalled;
};

} // namespace ldscope
