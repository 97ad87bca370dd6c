#include "app/gui/compare/causes_view.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/card_delegate.h"
#include "app/gui/widgets/finding_view.h"
#include "app/gui/widgets/rich_text.h"
#include "core/report/diff_document.h"

#include <QListView>
#include <QStandardItemModel>

namespace ldscope::gui {

CausesView::CausesView(QWidget* parent)
    : QSplitter(parent)
    , m_model(new QStandardItemModel(this))
    , m_list(new QListView)
    , m_view(new FindingView)
{
    setObjectName("causesSplitter");
    setChildrenCollapsible(false);
    m_list->setObjectName("causes");
    m_list->setAccessibleName(tr("Suspects and findings"));
    m_list->setModel(m_model);
    showAsCards(m_list, 3);
    addWidget(m_list);
    addWidget(m_view);
    setSizes({3200, 6800});
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                if (current.isValid())
                    showRow(static_cast<std::size_t>(current.row()));
            });
    connect(m_list, &QListView::activated, m_view, qOverload<>(&QWidget::setFocus));
}

void CausesView::setComparison(ComparisonPtr comparison, AnalysisPtr explored)
{
    // The same two sides come again once the repair is known, and the user stays where they were.
    const bool again = m_comparison && comparison && m_comparison->good == comparison->good
        && m_comparison->broken == comparison->broken;
    const int row = again ? std::max(m_list->currentIndex().row(), 0) : 0;
    m_model->clear();
    m_view->clearFinding();
    m_comparison = std::move(comparison);
    m_explored = std::move(explored);
    if (!m_comparison)
        return;
    const auto add = [this](const QIcon& picture, const QString& title, const QString& tag, const std::string& detail) {
        auto* const item = new QStandardItem(picture, title);
        item->setData(shown(detail), CardDelegate::DetailRole);
        item->setData(tag, CardDelegate::TagRole);
        item->setToolTip(tooltip(shown(detail)));
        item->setAccessibleText(tag + ": " + shown(detail));
        m_model->appendRow(item);
    };
    for (int rank = 0; const Suspect& suspect : m_comparison->suspects)
        add(icon(suspect.subject.kind == Subject::Kind::Package ? "package" : "binary",
                 suspect.confirmed ? &Theme::error : &Theme::warning),
            QStringLiteral("%1. ").arg(++rank) + shown(suspect.name),
            suspect.confirmed ? tr("confirmed") : tr("suspect"), suspect.reason());
    for (const Finding& finding : m_comparison->newFindings)
        add(iconOf(finding.severity), shown(titleOf(finding.kind)), tr("new %1").arg(shown(nameOf(finding.severity))),
            finding.summary);
    const QStringList titles{tr("Another runtime"), tr("Another copy"), tr("Binds elsewhere")};
    for (const SilentChange& change : m_comparison->silentChanges)
        add(iconOf(Severity::Note), titles.at(std::to_underlying(change.kind)), tr("silent"), change.summary);
    for (const Finding& finding : m_comparison->fixedFindings)
        add(iconOf(Verdict::Loads), shown(titleOf(finding.kind)), tr("fixed"), finding.summary);

    const bool isEmpty = m_model->rowCount() == 0;
    m_list->setVisible(!isEmpty);
    setFocusProxy(isEmpty ? static_cast<QWidget*>(m_view) : m_list);
    if (isEmpty)
        m_view->setBlock([result = m_comparison](doc::Extent extent) { return doc::diffSummaryCard(*result, extent); });
    else
        m_list->setCurrentIndex(m_model->index(row, 0));
}

void CausesView::showNewFinding(std::size_t index)
{
    if (index < m_comparison->newFindings.size())
        m_list->setCurrentIndex(m_model->index(static_cast<int>(m_comparison->suspects.size() + index), 0));
}

void CausesView::showRow(std::size_t row)
{
    const ComparisonPtr result = m_comparison;
    // Finds the item in one part of the list, or moves `row` on to the next part.
    const auto itemOf = [&row](const auto& items) {
        const auto* const item = row < items.size() ? &items[row] : nullptr;
        row -= items.size();
        return item;
    };
    const auto showFinding = [this](const Finding& finding, const AnalysisPtr& side, const QString& where) {
        m_view->setFinding(finding, side == m_explored ? side : nullptr, {doc::paragraph({{where.toStdString()}})});
    };
    if (const Suspect* const suspect = itemOf(result->suspects))
        m_view->setBlock([result, suspect](doc::Extent extent) { return doc::suspectCard(*result, *suspect, extent); });
    else if (const Finding* const added = itemOf(result->newFindings))
        showFinding(*added, result->broken, tr("Only the broken side has this."));
    else if (const SilentChange* const change = itemOf(result->silentChanges))
        m_view->setBlock(
            [result, change](doc::Extent extent) { return doc::silentChangeCard(*result, *change, extent); });
    else if (const Finding* const fixed = itemOf(result->fixedFindings))
        showFinding(*fixed, result->good, tr("Only the good side has this."));
}

} // namespace ldscope::gui
