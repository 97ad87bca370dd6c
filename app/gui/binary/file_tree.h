#pragma once

#include "app/gui/base/location.h"
#include "core/analysis/analysis.h"

#include <QWidget>

class QLineEdit;
class QTreeView;

namespace ldscope::gui {

class FileTreeModel;

// The binary page's list of packages and files, with a filter.
class FileTree : public QWidget {
    Q_OBJECT
public:
    explicit FileTree(QWidget* parent = nullptr);

    void setAnalysis(const AnalysisPtr& analysis);
    // These do not emit chosen().
    void select(BinaryId file);
    void select(PackageId package);
    QLineEdit* filter() const { return m_filter; }

signals:
    void chosen(const ldscope::gui::Location& location);
    void activated();

private:
    void refill();
    void select(const QModelIndex& index);

    AnalysisPtr m_analysis;
    FileTreeModel* m_model;
    QLineEdit* m_filter;
    QTreeView* m_view;
};

} // namespace ldscope::gui
