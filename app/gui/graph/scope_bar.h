#pragma once

#include "core/graph/scope.h"

#include <QToolBar>

class QComboBox;
class QLineEdit;

namespace ldscope::gui {

class GraphView;

// The controls above a graph: what part of it shows, finding, zooming and exporting.
class ScopeBar : public QToolBar {
    Q_OBJECT
public:
    explicit ScopeBar(GraphView* view);

    void setScope(const GraphScope& scope);
    GraphScope applyTo(GraphScope scope) const;
    QLineEdit* finder() const { return m_finder; }

signals:
    void scopeEdited();
    void overviewRequested();

private:
    QMenu* viewMenu(GraphView* view);

    QLineEdit* m_finder;
    QComboBox* m_direction;
    QComboBox* m_depth;
    QAction* m_byPackage = nullptr;
    QAction* m_hideSystem = nullptr;
    QAction* m_hideImplied = nullptr;
};

} // namespace ldscope::gui
