#include "app/gui/base/settings.h"
#include "app/gui/base/task.h"

#include <QCoreApplication>
#include <QTemporaryDir>

namespace {

// Runs before main(), so that no test can reach the user's settings or open a window on their screen.
const bool isolated = [] {
    static const QTemporaryDir folder;
    ldscope::gui::Settings::redirect(folder.path());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    qAddPostRoutine(ldscope::gui::Task::drain);
    return true;
}();

} // namespace
