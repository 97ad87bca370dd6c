#pragma once

#include "app/gui/base/location.h"

#include <QColor>

class QLabel;

// Text from inspected files reaches the screen through these, so that it stays text.
namespace ldscope::gui {

QString shown(std::string_view text);      // printable(), for item views and plain labels
QString shownLines(std::string_view text); // the same, but line breaks and tabs stay
QString withTilde(std::string_view text);  // shown(), with ~ for the user's home folder
QString tooltip(const QString& text);      // Qt reads tooltips as HTML: this one is escaped, and wraps
QString menuText(const QString& text);     // for menus, tabs and buttons, where & marks a shortcut
QString number(std::size_t value);         // "12,345"

// A wrapping, selectable label that never reads its text as HTML.
QLabel* plainLabel(const QString& text = {}, QWidget* parent = nullptr);
// The same in the theme's muted colour.
QLabel* mutedLabel(const QString& text = {}, QWidget* parent = nullptr);
// A wrapping label for the HTML below. Its links navigate, by mouse and keyboard.
QLabel* linkLabel(QWidget* parent = nullptr);

// Pieces of HTML. A std::string_view is escaped; a QString is HTML already.
namespace html {

QString escaped(std::string_view text);
QString mono(std::string_view text);
QString colored(const QString& inner, const QColor& color);
QString muted(const QString& inner);
QString badge(std::string_view text, const QColor& color, const QColor& tint);
QString link(const Location& location, const QString& inner);
QString fileLink(std::string_view path); // the folder muted, the file's name plain
QString packageLink(std::string_view name, std::string_view version = {});
QString copyLink(std::string_view text, const QString& inner = QStringLiteral("Copy"));
QString heading(std::string_view text);                     // of a section
QString box(const QString& inner, const QColor& tint = {}); // full width, on Theme::panel by default
QString bullets(const QStringList& items);
QString properties(const QList<std::pair<QString, QString>>& rows); // leaves out those with no value

} // namespace html

// Acts on a link that html:: made: navigates or copies. Does nothing for any other.
void followLink(QWidget* from, const QUrl& url);

} // namespace ldscope::gui
