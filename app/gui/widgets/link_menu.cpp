#include "app/gui/widgets/link_menu.h"

#include "app/gui/base/theme.h"
#include "core/names/demangle.h"

#include <QAbstractItemView>
#include <QMenu>

namespace ldscope::gui {

void addLinkActions(QMenu& menu, QWidget* from, const Location& location)
{
    const auto addPlace = [&](const char* title, const Location& place) {
        menu.addAction(icon(QString::fromStdString(place.page)), QObject::tr(title), from,
                       [from, place] { navigate(from, place); });
    };
    const auto addCopy = [&](const char* title, const std::string& text) {
        menu.addAction(icon("copy"), QObject::tr(title), from,
                       [from, text] { copyText(from, QString::fromStdString(text)); });
    };
    switch (location.kind) {
    case Location::Kind::File: {
        const Location file = Location::ofFile(location.subject);
        addPlace("Show &File", file);
        addPlace("Show in &Graph", file.on("graph"));
        addPlace("Step Through Its &Load", Location::ofFile(location.subject, "steps"));
        addPlace("&What If It Were Gone?", file.on("whatif"));
        addCopy("Copy &Path", location.subject);
        break;
    }
    case Location::Kind::Package:
        addPlace("Show &Package", location.on("binary"));
        addPlace("Show in &Graph", location.on("graph"));
        addCopy("Copy &Name", location.subject);
        break;
    case Location::Kind::Symbol:
        addPlace("Show &Symbol", location.on("symbols"));
        addCopy("Copy &Name", location.subject);
        if (isMangled(location.subject))
            addCopy("Copy &Demangled Name", demangle(location.subject));
        break;
    default:
        break;
    }
}

void setItemMenu(QAbstractItemView* view, std::function<void(QMenu&, const QModelIndex&)> fill)
{
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(view, &QWidget::customContextMenuRequested, view, [view, fill = std::move(fill)](QPoint position) {
        if (!view->currentIndex().isValid())
            return;
        auto* const menu = new QMenu(view);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fill(*menu, view->currentIndex());
        if (menu->isEmpty())
            delete menu;
        else
            menu->popup(view->viewport()->mapToGlobal(position));
    });
}

} // namespace ldscope::gui
