#pragma once

#include "app/gui/base/location.h"
#include "app/gui/base/task.h"
#include "app/gui/compare/diff_model.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QTreeView;

namespace ldscope::gui {

class RichView;

// Two aligned trees that scroll, open and select together, over the details of the current row.
class SideBySide : public QWidget {
    Q_OBJECT
public:
    explicit SideBySide(QWidget* parent = nullptr);

    void setComparison(ComparisonPtr comparison);
    void reveal(std::size_t file); // even if the filter hides it
    std::size_t currentFile() const;
    void focusFilter();

signals:
    void exploreRequested(bool goodSide, const ldscope::gui::Location& location);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QTreeView* makePane(bool isGood);
    void tie(QTreeView* from, QTreeView* to);
    void rebuild();
    void adopt(DiffTree tree);
    void select(const DiffRow& row);
    void step(bool forward);
    Location locationOf(const DiffRow& row, bool goodSide) const;
    void showMenu(QTreeView* pane, const QPoint& position);

    ComparisonPtr m_comparison;
    std::shared_ptr<const ExportsByFile> m_exports; // null until the first tree is made
    std::size_t m_wantedFile = noPair;              // to select once the next tree is there
    DiffModel* m_model;
    QLineEdit* m_filter;
    QCheckBox* m_onlyDifferences;
    QTreeView* m_good;
    QTreeView* m_broken;
    RichView* m_details;
    Task m_task;
};

} // namespace ldscope::gui
