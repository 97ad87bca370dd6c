#pragma once

namespace ldscope::gui {

// Reads ldscope-gui's command line and runs the explorer. Returns the exit code.
int launch(int argc, char** argv);

} // namespace ldscope::gui
