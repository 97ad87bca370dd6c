#pragma once

#include "core/diagnosis/finding.h"
#include "core/diagnosis/reported_failure.h"

// Reads resources/causes, which holds every sentence of every finding. Its README describes the syntax.
namespace ldscope {

struct CatalogueLine {
    std::string_view phrase;                  // "summary", "evidence", or a name for other lines to use
    std::vector<std::string_view> conditions; // facts that must be known, or with a leading ! unknown
    std::string_view text;
};

// One heading and its lines, with each `use` replaced by the lines that it names, and the common ones last.
struct CatalogueEntry {
    std::string_view heading;
    std::optional<FindingKind> kind;
    std::vector<CatalogueLine> lines;
};

const std::vector<CatalogueEntry>& catalogue();
// The cause's wording for that witness, if it has one; else its main entry.
const CatalogueEntry& entryFor(Cause cause, Witness witness = Witness::Simulation);
const CatalogueEntry& entryNamed(std::string_view heading);
Cause causeNamed(std::string_view name);

} // namespace ldscope
