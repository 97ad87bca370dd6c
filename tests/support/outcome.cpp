#include "tests/support/outcome.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope::test {

Strings outcomeOf(const Analysis& analysis)
{
    Strings outcome;
    for (const auto& binary : analysis.binaries)
        if (binary.inTarget)
            outcome.push_back(
                fmt::format("{} {} {}", nameOf(binary.verdict), nameOf(binary.role), analysis.display(binary.path)));
    for (const auto& finding : analysis.findings)
        outcome.push_back(fmt::format("{} {} {} {}", nameOf(finding.severity), nameOf(finding.kind), finding.summary,
                                      join(finding.binaries, " ")));
    return outcome;
}

std::size_t percentLoading(const Analysis& analysis)
{
    std::size_t all = 0;
    std::size_t loading = 0;
    for (const auto& binary : analysis.binaries) {
        if (binary.inTarget && binary.role == Role::Extension) {
            ++all;
            loading += binary.verdict == Verdict::Loads ? 1 : 0;
        }
    }
    return 100 * loading / std::max<std::size_t>(all, 1);
}

} // namespace ldscope::test
