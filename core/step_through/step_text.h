#pragma once

#include "core/load_text/load_text.h"
#include "core/step_through/step_through.h"

namespace ldscope {

struct StepText {
    std::string action; // "Try lib/libfoo.so"
    OutcomeText outcome;
    std::string symbol;  // as stored in the file, if the step is about one
    std::string message; // the loader's own, for the failure
};

StepText describeStep(const StepThrough& walk, std::size_t step);

// How many files of the scope, from its start, a lookup asks in vain. None where an import names its library.
std::size_t filesPassedOver(const StepThrough& walk, std::size_t step);

} // namespace ldscope
