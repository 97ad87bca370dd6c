#pragma once

class QStyle;

namespace ldscope::gui {

constexpr int rowPadding = 9; // above and below a row's text, together

// Fusion, with roomier rows and a flat focus mark in item views.
QStyle* makeStyle();

} // namespace ldscope::gui
