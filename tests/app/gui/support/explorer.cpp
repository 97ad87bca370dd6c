#include "tests/app/gui/support/explorer.h"

#include "app/gui/base/settings.h"
#include "app/gui/base/style.h"
#include "app/gui/base/theme.h"
#include "app/gui/launch/pages.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QListView>
#include <QMenu>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>

#include <stdexcept>

namespace ldscope::test {
namespace {

QWidget* focused(QWidget* window)
{
    if (const QWidget* const popup = QApplication::activePopupWidget())
        return popup->focusWidget() ? popup->focusWidget() : QApplication::activePopupWidget();
    return QApplication::focusWidget() ? QApplication::focusWidget() : window;
}

int columnsOf(const QAbstractItemView* view, const QModelIndex& parent)
{
    return qobject_cast<const QListView*>(view) ? 1 : view->model()->columnCount(parent);
}

void addRows(const QAbstractItemView* view, const QModelIndex& parent, const QString& indent, QStringList& rows)
{
    const QAbstractItemModel* const model = view->model();
    for (int row = 0; row < model->rowCount(parent); ++row) {
        QStringList cells;
        for (int column = 0; column < columnsOf(view, parent); ++column)
            cells << model->index(row, column, parent).data().toString();
        rows << indent + cells.join(" | ");
        addRows(view, model->index(row, 0, parent), indent + "  ", rows);
    }
}

QModelIndex findItem(const QAbstractItemView* view, const QModelIndex& parent, const QString& text)
{
    const QAbstractItemModel* const model = view->model();
    for (int row = 0; row < model->rowCount(parent); ++row) {
        for (int column = 0; column < columnsOf(view, parent); ++column)
            if (const auto index = model->index(row, column, parent); index.data().toString().contains(text))
                return index;
        if (const auto child = findItem(view, model->index(row, 0, parent), text); child.isValid())
            return child;
    }
    return {};
}

} // namespace

void settle()
{
    // Twice, as a delivery may post an event that starts more work.
    for (int pass = 0; pass < 2; ++pass) {
        QCoreApplication::processEvents();
        if (!QTest::qWaitFor(gui::Task::allIdle, 60'000))
            throw std::runtime_error("background work did not end");
    }
}

Explorer::Explorer()
{
    gui::Settings::redirect(m_settings.path());
    gui::applyTheme(gui::ThemeChoice::Light);
    m_window = std::make_unique<gui::MainWindow>(gui::allPages());
    m_window->resize(1280, 720);
    m_window->show();
    m_window->activateWindow();
    if (!QTest::qWaitForWindowActive(m_window.get()))
        throw std::runtime_error("the window did not become active");
    settle();
}

Explorer::~Explorer()
{
    m_window.reset();
    gui::Task::drain();
}

void Explorer::open(const std::string& target, const std::string& other)
{
    m_window->openTargets(target, other);
    settle();
}

gui::Page* Explorer::go(const gui::Location& location)
{
    m_window->navigate(location);
    settle();
    return m_window->currentPage();
}

void Explorer::press(const char* keys)
{
    const QKeySequence sequence(QString::fromUtf8(keys));
    for (int index = 0; index < sequence.count(); ++index) {
        QTest::keyClick(focused(m_window.get()), sequence[index].key(), sequence[index].keyboardModifiers());
        settle();
    }
}

void Explorer::type(const QString& text)
{
    QTest::keyClicks(focused(m_window.get()), text);
    settle();
}

QObject* Explorer::find(const QMetaObject& type, const QString& name)
{
    if (const gui::Page* const page = m_window->currentPage())
        for (QObject* const child : page->findChildren<QObject*>())
            if (type.cast(child) && (name.isEmpty() || child->objectName() == name))
                return child;
    throw std::runtime_error(pageName() + " has no " + type.className() + " " + name.toStdString());
}

void clickLink(QTextBrowser* view, const QString& text)
{
    QTextDocument* const document = view->document();
    for (auto found = document->find(text); !found.isNull(); found = document->find(text, found)) {
        if (!found.charFormat().isAnchor())
            continue;
        QTextCursor inside(document);
        inside.setPosition(found.selectionEnd() - 1); // the text may begin before the link does
        view->setTextCursor(inside);
        view->ensureCursorVisible();
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->cursorRect().center());
        settle();
        return;
    }
    throw std::runtime_error("no link holds " + text.toStdString() + " in:\n" + view->toPlainText().toStdString());
}

void clickItem(QAbstractItemView* view, const QString& text)
{
    const QModelIndex index = findItem(view, {}, text);
    if (!index.isValid())
        throw std::runtime_error("no item holds " + text.toStdString() + " in:\n"
                                 + rowsOf(view).join('\n').toStdString());
    view->scrollTo(index);
    const QRect area = view->visualRect(index);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, {area.left() + 12, area.center().y()});
    settle();
}

void chooseFromMenu(QAbstractItemView* view, const QString& entry)
{
    const QPoint point = view->visualRect(view->currentIndex()).center();
    QContextMenuEvent event(QContextMenuEvent::Keyboard, point, view->viewport()->mapToGlobal(point));
    QApplication::sendEvent(view, &event);
    if (auto* const menu = qobject_cast<QMenu*>(QApplication::activePopupWidget())) {
        for (QAction* const action : menu->actions()) {
            if (action->text().remove('&') == entry) {
                QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
                // With no window manager, nothing else gives the keyboard back.
                view->activateWindow();
                if (!QTest::qWaitForWindowActive(view->window()))
                    throw std::runtime_error("the window did not become active");
                settle();
                return;
            }
        }
    }
    throw std::runtime_error("no context menu offers " + entry.toStdString());
}

QStringList rowsOf(const QAbstractItemView* view)
{
    QStringList rows;
    addRows(view, {}, {}, rows);
    return rows;
}

} // namespace ldscope::test
