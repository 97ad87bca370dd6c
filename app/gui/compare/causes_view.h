#pragma once

#include "core/compare/comparison.h"

#include <QSplitter>

class QListView;
class QStandardItemModel;

namespace ldscope::gui {

class FindingView;

// What matters in a comparison, as a short list beside its details: the suspects, the new findings, the silent
// changes and the findings that were fixed.
class CausesView : public QSplitter {
    Q_OBJECT
public:
    explicit CausesView(QWidget* parent = nullptr);

    // `explored` is the side that the other pages show: only its findings can link to them.
    void setComparison(ComparisonPtr comparison, AnalysisPtr explored);
    void showNewFinding(std::size_t index);

private:
    void showRow(std::size_t row);

    ComparisonPtr m_comparison;
    AnalysisPtr m_explored;
    QStandardItemModel* m_model;
    QListView* m_list;
    FindingView* m_view;
};

} // namespace ldscope::gui
