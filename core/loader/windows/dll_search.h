#pragma once

#include "core/loader/catalog.h"

namespace ldscope {

struct DllFolder {
    std::string path;
    SearchRule rule = SearchRule::SystemFolder;
    BinaryId from = BinaryId::None;
};

// The target's files as Windows sees them: without case, and with a system folder that may be unknown.
class DllSearch {
public:
    explicit DllSearch(Catalog& catalog);

    // Appends a candidate for each folder until one ends the search, and sets the edge's state and target.
    void search(Edge& edge, const std::vector<DllFolder>& folders, Machine machine);
    void openPath(Edge& edge, Machine machine); // the edge's name is a path

    DllFolder systemFolder(Machine machine);
    std::vector<DllFolder> condaFolders(SearchRule rule); // none unless the Python is conda's
    std::vector<DllFolder> pathFolders() const;
    bool targetHolds(std::string_view name) const; // a DLL of that name, in any folder

private:
    std::string asStored(const std::string& path);
    Candidate examine(const DllFolder& folder, const std::string& name, Machine machine);
    void decideAbsence(Edge& edge, bool systemIsKnown) const;

    Catalog& m_catalog;
    StringMap<StringMap<std::string>> m_listings; // a folder's names, by their lower case
};

// "C:\Python" as a Source has it: "/C:/Python". Other paths only have their slashes turned.
std::string fromWindowsPath(std::string_view path);

} // namespace ldscope
