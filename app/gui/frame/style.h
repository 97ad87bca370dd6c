#pragma once

class QString;
class QStyle;

namespace ldscope::gui {

constexpr int rowPadding = 9; // above and below a row's text, together

// Fusion, with roomier rows, flat buttons and a flat focus mark in item views.
QStyle* makeStyle();

// For a main window, in the theme of the moment. Under an application's sheet, Qt would restyle a page's widgets each
// time that they get a parent, which takes three times as long as building them.
QString windowStyleSheet();

} // namespace ldscope::gui
