#pragma once

#include "app/gui/widgets/rich_view.h"
#include "core/analysis/analysis.h"

namespace ldscope::gui {

// One finding in full: what is wrong, the fix with commands to copy, the signatures aligned, the evidence,
// the loader's message, and links to its files, packages, symbols and lesson.
class FindingView : public RichView {
    Q_OBJECT
public:
    explicit FindingView(QWidget* parent = nullptr);

    // Files, packages and symbols become links if `analysis` holds them: pass the one that the window shows,
    // or null. `preface` is HTML that goes under the summary, such as how sure a guess is.
    void setFinding(const Finding& finding, const AnalysisPtr& analysis = {}, const QString& preface = {});
    void clearFinding();

private:
    std::size_t m_extra = 0; // how many more files and symbols the user asked to see
};

// Two of its pieces, as HTML: a command with a link to copy it, and the table rows of two aligned signatures.
QString commandBox(std::string_view command);
QString signatureRows(std::string_view wanted, std::string_view found);

} // namespace ldscope::gui
