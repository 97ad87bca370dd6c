#pragma once

// TEMPORARY: pass the stop token to readBinary() instead, and delete this file.
#include <stop_token>

namespace ldscope {
struct ReaderStop {
    explicit ReaderStop(const std::stop_token& /*stop*/) {}
};
} // namespace ldscope
