#include "app/gui/explain/answer_view.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/empty_state.h"
#include "app/gui/widgets/finding_list.h"
#include "app/gui/widgets/finding_view.h"
#include "app/gui/widgets/rich_text.h"
#include "core/report/explain_document.h"

#include <QSplitter>

namespace ldscope::gui {

AnswerView::AnswerView(QWidget* parent)
    : QStackedWidget(parent)
    , m_message(new EmptyState)
    , m_list(new FindingList)
    , m_view(new FindingView)
{
    auto* const splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(m_list);
    splitter->addWidget(m_view);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({165, 500});
    addWidget(m_message);
    addWidget(splitter);
    connect(m_list, &FindingList::findingChosen, this, &AnswerView::showCurrent);
}

void AnswerView::showMessage(const QIcon& icon, const QString& title, const QString& text)
{
    m_explanation.reset();
    m_list->setFindings({});
    m_view->clearFinding();
    m_message->setMessage(icon, title, text);
    setCurrentIndex(0);
}

void AnswerView::showExplanation(std::shared_ptr<const Explanation> explanation, AnalysisPtr target)
{
    if (explanation->guesses.empty()) {
        const QString facts = shown(join(explanation->facts, "; "));
        showMessage(icon("unknown"), tr("No native error in this text"),
                    tr("It holds no message of a loader, a linker or a native module that ldscope knows.")
                        + (facts.isEmpty() ? QString() : tr(" It tells of: %1.").arg(facts)));
        return;
    }
    m_list->setFindings({});
    m_explanation = std::move(explanation);
    m_target = std::move(target);
    m_list->setVisible(m_explanation->guesses.size() > 1);
    setCurrentIndex(1);
    m_list->setFindings(m_explanation->findings());
}

const Guess* AnswerView::current() const
{
    const int row = m_list->currentRow();
    return m_explanation && row >= 0 ? &m_explanation->guesses.at(static_cast<std::size_t>(row)) : nullptr;
}

void AnswerView::showCurrent()
{
    const Guess* const guess = current();
    if (guess == nullptr)
        return;
    m_view->setFinding(guess->finding, m_target, {doc::guessNotice(*m_explanation, *guess)});
    emit lineChosen(guess->lines.front());
}

} // namespace ldscope::gui
