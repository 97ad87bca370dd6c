#pragma once

#include "core/python/lexer.h"

namespace ldscope::python {

// On which systems a condition may hold and may fail, as bits like PythonStep::systems. Where both bits are
// set, the files cannot tell.
struct Truth {
    std::uint8_t mayHold = 0b111;
    std::uint8_t mayFail = 0b111;
};

Truth evaluate(Tokens condition);

} // namespace ldscope::python
