#pragma once

#include "app/gui/link/link_text.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QSplitter;
class QTabWidget;

namespace ldscope::gui {

class FindingList;
class FindingView;
class LinkTable;
class DocumentView;

// A replayed link, in tabs: the advice, the findings, and sizes by archive and by member.
class LinkResults : public QWidget {
    Q_OBJECT
public:
    LinkResults();

    // `picked` are the members that the user keeps by choice.
    void setResult(const LinkResultPtr& result, const std::vector<linking::UnitId>& picked);
    void showMember(linking::UnitId id);

signals:
    void keepToggled(ldscope::linking::UnitId id);
    void extractRequested();

private:
    void describe(linking::UnitId id);

    LinkResultPtr m_result;
    std::vector<linking::UnitId> m_picked;
    linking::UnitId m_member = linking::none;
    QLabel* m_headline;
    QPushButton* m_keep;
    QPushButton* m_extract;
    QTabWidget* m_tabs;
    DocumentView* m_advice;
    FindingList* m_findings;
    FindingView* m_finding;
    LinkTable* m_archives;
    LinkTable* m_members;
    LinkTable* m_dropped;
    DocumentView* m_detail;
};

} // namespace ldscope::gui
