#pragma once

#include "core/compare/comparison.h"
#include "tests/support/shapes.h"

#include <stdexcept>

namespace ldscope::test {

inline Comparison mustCompare(const AnalysisPtr& good, const AnalysisPtr& broken)
{
    auto comparison = compare(good, broken);
    if (!comparison)
        throw std::runtime_error(comparison.error().message);
    return *std::move(comparison);
}

// "geometry shapes", the likeliest first.
inline std::string suspectNames(const Comparison& comparison)
{
    Strings names;
    for (const auto& suspect : comparison.suspects)
        names.push_back(suspect.name);
    return join(names, " ");
}

} // namespace ldscope::test
