#pragma once

#include "app/gui/widgets/link_table.h"
#include "core/search/symbol_story.h"

// What the symbols page shows of the index.
namespace ldscope::gui {

std::vector<Column> symbolColumns();
TableRows symbolRows(SymbolIndexPtr index, std::shared_ptr<const std::vector<SymbolId>> symbols);

struct SymbolDetails {
    std::string name;
    std::string demangled;
    std::string readable;
    std::string difference; // from the story's nearest export
    SymbolStory story;      // empty for a name that no file has
};
SymbolDetails detailsOf(const SymbolIndex& index, const std::string& name); // for a worker thread
QString detailsHtml(const Analysis& analysis, const SymbolDetails& details);

} // namespace ldscope::gui
