#pragma once

#include "app/gui/frame/document.h"
#include "app/gui/frame/location.h"

#include <QMainWindow>

class QLabel;

namespace ldscope::gui {

class Banner;
class Page;
class PageStack;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    MainWindow();
    ~MainWindow() override;

    Document& document() { return m_document; }
    // Lands on the problems page or, with `other`, on the compare page.
    void openTargets(const std::string& target, const std::string& other = {});
    void chooseFolder();
    void chooseFile();

    void navigate(const Location& location);
    void back();
    void forward();
    Location location() const;
    Page* currentPage() const; // null while there is only progress or "open something" to show

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    // In main_window_menus.cpp.
    void addFileMenu();
    void addEditMenu();
    void addViewMenu(QToolBar* pages);
    void addGoMenu(QToolBar* navigation);
    void addHelpMenu();
    QAction* needingTarget(QAction* action);

    void addStatusBar();
    void goTo(std::size_t position);
    void showTarget();

    Document m_document;
    PageStack* m_pages;
    Banner* m_banner;
    QLabel* m_title;
    QAction* m_back = nullptr;
    QAction* m_forward = nullptr;
    std::map<std::string, QAction*> m_pageActions;
    std::vector<Location> m_history;
    std::size_t m_position = 0;
};

// The window that holds `widget`, or null.
MainWindow* windowOf(QWidget* widget);

} // namespace ldscope::gui
