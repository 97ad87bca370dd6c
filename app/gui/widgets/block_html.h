#pragma once

#include "core/analysis/analysis.h"
#include "core/report/document.h"

#include <QString>

namespace ldscope::gui {

// What the references in a block may lead to. One that leads nowhere is drawn as plain text.
struct LinkTargets {
    AnalysisPtr analysis; // the one that the window shows, if the block is about it
    std::string markdown; // for "Copy as Markdown"
};

// The link on "and 12 more" goes to a page of this name, which only the view that shows it knows.
inline constexpr std::string_view morePage = "more";

// Draws a block of a document as Qt's rich text.
QString blockHtml(const doc::Block& block, const LinkTargets& targets = {});

// Two signatures side by side, a parameter a row, with what differs marked. The titles are HTML.
QString signatureBox(const QString& leftTitle, const QString& rightTitle, std::string_view left,
                     std::string_view right);

} // namespace ldscope::gui
