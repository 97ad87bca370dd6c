#pragma once

#include "app/gui/base/task.h"
#include "app/gui/binary/step_model.h"

#include <QStackedWidget>

class QLabel;
class QListWidget;
class QToolBar;
class QTreeView;

namespace ldscope::gui {

class EmptyState;
class RichView;

// Replays a file's load a step at a time, beside the scope as it grows.
class StepView : public QStackedWidget {
    Q_OBJECT
public:
    explicit StepView(QWidget* parent = nullptr);

    void setFile(const AnalysisPtr& analysis, BinaryId file);
    std::size_t step() const { return m_step; }
    void setStep(std::size_t step); // past the end means the last one

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QToolBar* makeControls();
    void showStepThrough(const StepThroughPtr& walk);
    void showStep(std::size_t step);
    void showScope();

    StepThroughPtr m_walk; // null while it is being made, and if there is no load
    std::size_t m_step = 0;
    StepModel* m_model;
    QTreeView* m_tree;
    QListWidget* m_scope;
    QLabel* m_scopeTitle;
    RichView* m_detail;
    QLabel* m_count;
    EmptyState* m_noLoad;
    QList<QAction*> m_backward;
    QList<QAction*> m_forward;
    Task m_task;
};

} // namespace ldscope::gui
