#pragma once

#include "core/diagnosis/finding.h"

#include <QListView>

class QStandardItemModel;

namespace ldscope::gui {

// Findings as cards, each with its severity, title and summary. Pair it with a FindingView.
class FindingList : public QListView {
    Q_OBJECT
public:
    explicit FindingList(QWidget* parent = nullptr);

    void setFindings(const std::vector<Finding>& findings); // and selects the first
    int currentRow() const;                                 // -1 for none
    void setCurrentRow(int row);

signals:
    void findingChosen(int row);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    QStandardItemModel* m_model;
};

} // namespace ldscope::gui
