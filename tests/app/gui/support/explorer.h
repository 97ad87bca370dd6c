#pragma once

#include "app/gui/frame/main_window.h"
#include "app/gui/frame/page.h"

#include <QTemporaryDir>

class QAbstractItemView;
class QTextBrowser;

// Linking this library also keeps a test away from the user's settings, whether or not it makes an Explorer.
namespace ldscope::test {

// Runs the event loop until all background work is done and delivered. Throws after a minute.
void settle();

// A shown, active window with fresh settings. Each step settles before it returns.
class Explorer {
public:
    Explorer();
    ~Explorer();

    gui::MainWindow& window() { return *m_window; }
    gui::Workspace& workspace() { return m_window->workspace(); }
    void open(const std::string& target, const std::string& other = {});
    gui::Page* go(const gui::Location& location);
    gui::Page* go(std::string_view page) { return go(gui::Location::ofPage(page)); }
    std::string pageName() const { return m_window->location().page; }
    // Sends keys to whatever has the focus: press("Alt+Left"), type("torch").
    void press(const char* keys);
    void type(const QString& text);

    // A widget of the current page, by object name or else the first of its type. Throws if there is none.
    template <class T> T* find(const QString& name = {}) { return static_cast<T*>(find(T::staticMetaObject, name)); }

private:
    QObject* find(const QMetaObject& type, const QString& name);

    QTemporaryDir m_settings;
    std::unique_ptr<gui::MainWindow> m_window;
};

// Real mouse clicks, after scrolling there. They throw if no link or item holds `text`.
void clickLink(QTextBrowser* view, const QString& text);
void clickItem(QAbstractItemView* view, const QString& text);
// Opens the context menu of the current item as the Menu key does, and clicks `entry`. Throws if there is none.
void chooseFromMenu(QAbstractItemView* view, const QString& entry);
// One line a row, with " | " between columns and two spaces a level.
QStringList rowsOf(const QAbstractItemView* view);

} // namespace ldscope::test
