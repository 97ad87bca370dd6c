#pragma once

#include <QSettings>

namespace ldscope::gui {

// The user's settings. Those in a format that this version does not know are neither read nor changed.
// A page keeps its keys under its own name: Settings().value("learn/finished").
class Settings : public QSettings {
public:
    static constexpr int formatVersion = 1;

    Settings();
    // From now on, settings live in `folder`. For tests and screenshots.
    static void redirect(const QString& folder);
};

QStringList recentTargets(); // the latest first
void addRecentTarget(const QString& target);
void clearRecentTargets();

} // namespace ldscope::gui
