#pragma once

#include "core/base/job.h"

#include <string>

namespace ldscope::cli {

inline constexpr int exitInterrupted = 130;

// A job that Ctrl-C stops, and that shows its progress when stderr is a terminal. Call once, before any thread starts.
Job watchedJob();
void clearProgress();
// From now on, Ctrl-C asks the work to stop, and leaves it a minute to do so.
void allowSlowStop();
// Asks on stderr. Anything but yes, and the end of the input, is no.
bool confirm(const std::string& question);

} // namespace ldscope::cli
