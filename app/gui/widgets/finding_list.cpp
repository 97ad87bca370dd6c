#include "app/gui/widgets/finding_list.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/card_delegate.h"
#include "app/gui/widgets/rich_text.h"

#include <QStandardItemModel>

namespace ldscope::gui {

FindingList::FindingList(QWidget* parent)
    : QListView(parent)
    , m_model(new QStandardItemModel(this))
{
    setObjectName("findings");
    setAccessibleName(tr("Findings"));
    setModel(m_model);
    showAsCards(this, 3);
}

void FindingList::setFindings(const std::vector<Finding>& findings)
{
    m_model->clear();
    for (const Finding& finding : findings) {
        auto* const item = new QStandardItem(iconOf(finding.severity), shown(titleOf(finding.kind)));
        item->setData(shown(finding.summary), CardDelegate::DetailRole);
        item->setData(shown(nameOf(finding.severity)), CardDelegate::TagRole);
        item->setToolTip(tooltip(shown(finding.summary)));
        item->setAccessibleText(shown(nameOf(finding.severity)) + ": " + shown(finding.summary));
        m_model->appendRow(item);
    }
    setCurrentRow(0);
}

int FindingList::currentRow() const
{
    return currentIndex().row();
}

void FindingList::setCurrentRow(int row)
{
    setCurrentIndex(m_model->index(row, 0));
}

void FindingList::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QListView::currentChanged(current, previous);
    if (current.isValid())
        emit findingChosen(current.row());
}

} // namespace ldscope::gui
