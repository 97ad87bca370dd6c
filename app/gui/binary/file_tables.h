#pragma once

#include "app/gui/widgets/link_table.h"
#include "core/load_text/load_text.h"
#include "core/usage/usage.h"

// The binary page's tables.
namespace ldscope::gui {

using UsagePtr = std::shared_ptr<const Usage>;

LinkTable* makeDependencyTable();
constexpr int versionColumn = 2; // of the imports and the exports
LinkTable* makeImportTable();
LinkTable* makeExportTable();
LinkTable* makeDependentTable();
LinkTable* makeFileTable();

TableRows dependencyRows(const AnalysisPtr& analysis, BinaryId id); // in the order of its edges
TableRows importRows(const AnalysisPtr& analysis, BinaryId id);     // those in trouble first
TableRows exportRows(const AnalysisPtr& analysis, BinaryId id, const UsagePtr& usage);
TableRows dependentRows(const AnalysisPtr& analysis, const UsagePtr& usage);
TableRows fileRows(const AnalysisPtr& analysis, PackageId package);

} // namespace ldscope::gui
