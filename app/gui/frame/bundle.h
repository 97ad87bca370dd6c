#pragma once

namespace ldscope::gui {

// In a package that carries its own Qt, points Qt at the plugins and fonts beside it. Call it before Qt starts.
void useBundledFiles();

} // namespace ldscope::gui
