#pragma once

#include <cstdint>

class QString;

namespace ldscope::gui {

constexpr int rowPadding = 9; // above and below a row's text, together

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

// Sets the application's style and palette. Every widget then gets a QEvent::PaletteChange or StyleChange.
void applyTheme(ThemeChoice choice);
ThemeChoice savedTheme();
void saveTheme(ThemeChoice choice);

// For a main window, in the theme of the moment. Under an application's sheet, Qt would restyle a page's widgets each
// time that they get a parent, which takes three times as long as building them.
QString windowStyleSheet();

} // namespace ldscope::gui
