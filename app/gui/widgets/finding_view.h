#pragma once

#include "app/gui/widgets/block_html.h"
#include "app/gui/widgets/rich_view.h"

namespace ldscope::gui {

// Shows a part of a document. Long lists are cut, and grow when the user clicks on "and 12 more".
class DocumentView : public RichView {
    Q_OBJECT
public:
    explicit DocumentView(QWidget* parent = nullptr);

    // Each function is called now, and again when the theme changes or the lists grow.
    void setBlock(std::function<doc::Block(doc::Extent)> layOut, LinkTargets targets = {});
    void setBlocksHtml(std::function<QString(doc::Extent)> draw); // for blockHtml() mixed with other rich text

private:
    doc::Extent m_extent;
};

// One finding in full.
class FindingView : public DocumentView {
    Q_OBJECT
public:
    explicit FindingView(QWidget* parent = nullptr);

    // Files, packages and symbols become links if `analysis` holds them: pass the one that the window shows, or null.
    // `preface` goes under the summary.
    void setFinding(const Finding& finding, const AnalysisPtr& analysis = {}, const doc::Blocks& preface = {});
    void clearFinding();
};

} // namespace ldscope::gui
