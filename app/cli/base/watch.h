#pragma once

#include "core/base/job.h"

namespace ldscope::cli {

inline constexpr int exitInterrupted = 130;

// A job that Ctrl-C stops, and that shows its progress when stderr is a terminal. Call once, before any thread starts.
Job watchedJob();
void clearProgress();

} // namespace ldscope::cli
