#pragma once

#include "core/explain/explain.h"

#include <QStackedWidget>

namespace ldscope::gui {

class EmptyState;
class FindingList;
class FindingView;

// What a text was found to mean: its causes, how sure each is, and where to go on.
class AnswerView : public QStackedWidget {
    Q_OBJECT
public:
    explicit AnswerView(QWidget* parent = nullptr);

    void showMessage(const QIcon& icon, const QString& title, const QString& text);
    // `target` is the analysis that it was checked against, or null.
    void showExplanation(std::shared_ptr<const Explanation> explanation, AnalysisPtr target);
    void showCurrent();
    const Guess* current() const; // null while a message shows

signals:
    void lineChosen(std::size_t line);

private:
    std::shared_ptr<const Explanation> m_explanation;
    AnalysisPtr m_target;
    EmptyState* m_message;
    FindingList* m_list;
    FindingView* m_view;
};

} // namespace ldscope::gui
