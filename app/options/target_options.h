#pragma once

#include "core/environment/target.h"

#include <span>

// The options that shape an analysis, which the command line and the explorer both take.
namespace ldscope {

struct TargetOption {
    std::string_view name;      // "--env"
    std::string_view valueName; // empty for a flag
    bool repeatable = false;
    std::string_view help;
};
std::span<const TargetOption> targetOptions();

// `valuesOf` returns what was given for the option of that name. The request has no target yet.
Result<Request> requestFromOptions(const std::function<Strings(std::string_view)>& valuesOf);

} // namespace ldscope
