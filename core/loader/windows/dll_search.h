#pragma once

#include "core/environment/windows_paths.h"
#include "core/loader/assumptions.h"

namespace ldscope {

struct DllFolder {
    std::string path;
    SearchRule rule = SearchRule::SystemFolder;
    BinaryId from = BinaryId::None;
};

// The target's files as Windows sees them: without case, and with a system folder that may be unknown.
class DllSearch {
public:
    DllSearch(Catalog& catalog, const Assumptions& assumptions);

    // Appends a candidate for each folder until one ends the search, and sets the edge's state and target.
    void search(Edge& edge, const std::vector<DllFolder>& folders, Machine machine);
    void openPath(Edge& edge, Machine machine); // the edge's name is a path

    DllFolder systemFolder(Machine machine);

private:
    Candidate examine(const DllFolder& folder, const std::string& name, Machine machine);
    void decideAbsence(Edge& edge, bool systemIsKnown) const;

    Catalog& m_catalog;
    const Assumptions& m_assumptions;
    WindowsPaths m_paths;
};

} // namespace ldscope
