#pragma once

#include "core/compare/comparison.h"
#include "core/compare/export_changes.h"

namespace ldscope::gui {

// One line of the two panes. A side's name is empty where that side has no such thing.
struct DiffRow {
    enum class Kind : std::uint8_t { Group, Property, Package, File, Dependency, Import, Export };
    struct Side {
        std::string name; // a symbol's is as stored
        std::string value;
        bool fails = false;
    };

    Kind kind = Kind::Group;
    Change change = Change::Same;
    std::array<Side, 2> sides; // good, then broken
    std::size_t file = noPair; // the pair that it is, or lies in
    std::string nearest;       // for an import that nothing provides: the export that it probably meant
    std::vector<DiffRow> children;
    const DiffRow* parent = nullptr;

    bool isSymbol() const { return kind == Kind::Import || kind == Kind::Export; }
};
using DiffTree = std::shared_ptr<const DiffRow>; // its root, which is not shown

using ExportsByFile = std::vector<std::vector<ExportChange>>;
ExportsByFile allExportChanges(const Comparison& comparison, const Job& job);

struct DiffFilter {
    bool onlyDifferences = true;
    std::string text; // part of a name, in any case
};
// Settings, then packages with their files, and in each file its dependencies and the symbols that differ.
DiffTree makeDiffTree(const Comparison& comparison, const ExportsByFile& exports, const DiffFilter& filter);

} // namespace ldscope::gui
