#pragma once

#include "app/gui/frame/workspace.h"

#include <QTimer>

class QFileSystemWatcher;

namespace ldscope::gui {

// Notices when packages or binaries of the open target are installed, replaced or removed.
class DiskWatcher : public QObject {
    Q_OBJECT
public:
    DiskWatcher(Workspace& workspace, QObject* parent);

signals:
    void changed();

private:
    void watch(const AnalysisPtr& analysis);
    void check();

    QFileSystemWatcher* m_watcher = nullptr;
    QStringList m_paths;
    std::size_t m_fingerprint = 0;
    QTimer m_quiet; // an installer changes thousands of files
    Task m_task;
};

} // namespace ldscope::gui
