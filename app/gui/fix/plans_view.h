#pragma once

#include "core/fix/apply.h"

#include <QWidget>

class QPushButton;
class QTabBar;

namespace ldscope::gui {

class DocumentView;

// The plans of a search, a tab each, with what can be done with the one that is shown.
class PlansView : public QWidget {
    Q_OBJECT
public:
    explicit PlansView(QWidget* parent = nullptr);

    void showErrors(const AnalysisPtr& analysis); // while there is no result
    void showPlans(std::shared_ptr<const Fixes> fixes);
    void showApplied(const Applied& applied);
    const Plan* currentPlan() const; // null if none is shown

signals:
    void previewRequested();
    void applyRequested();

private:
    void setFixes(std::shared_ptr<const Fixes> fixes);
    void showCurrent();

    std::shared_ptr<const Fixes> m_fixes;
    QWidget* m_bar;
    QTabBar* m_tabs;
    QPushButton* m_preview;
    QPushButton* m_apply;
    DocumentView* m_view;
};

} // namespace ldscope::gui
