#pragma once

#include "app/gui/graph/drawing.h"

namespace ldscope::gui {

// Writes the whole drawing as SVG, PNG or DOT, by the suffix of `path`.
Result<void> exportDrawing(const GraphDrawing& drawing, const Emphasis& emphasis, const QString& path);

} // namespace ldscope::gui
