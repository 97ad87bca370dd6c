#include "app/cli/base/keep_until_exit.h"
#include "app/cli/base/print_document.h"
#include "app/cli/base/terminal.h"
#include "core/compare/repair.h"
#include "core/report/diff_document.h"
#include "core/report/json.h"

#include <nlohmann/json.hpp>

namespace ldscope::cli {
namespace {

// The options that both sides share, with those of one side on top.
Result<Request> requestOfSide(Arguments arguments, const std::string& side)
{
    const auto prefix = "--" + lowercase(side) + "-";
    for (const std::string name : {"env", "sysroot"})
        for (auto& value : arguments.values(prefix + name))
            arguments.given["--" + name].push_back(std::move(value));
    if (side == "GOOD")
        arguments.given.erase("--with");
    return requestFor(arguments, side);
}

Result<Comparison> compareTargets(const Arguments& arguments)
{
    const auto good = requestOfSide(arguments, "GOOD");
    const auto broken = requestOfSide(arguments, "BROKEN");
    if (!good || !broken)
        return std::unexpected(good ? broken.error() : good.error());
    return analyzeBoth(*good, *broken, arguments.job)
        .and_then([&](const auto& sides) {
            return compare(keepUntilExit(sides.first), keepUntilExit(sides.second), arguments.job);
        })
        .and_then([&](Comparison comparison) { return withRepair(std::move(comparison), arguments.job); });
}

Result<int> runDiff(const Arguments& arguments, Terminal& terminal)
{
    const auto comparison = compareTargets(arguments);
    if (!comparison)
        return std::unexpected(comparison.error());
    if (arguments.has("--json"))
        terminal.json(diffReport(*comparison, arguments.job));
    else
        printDocument(terminal, doc::diffDocument(*comparison, extentFor(arguments)), arguments);
    return comparison->hasNewErrors() ? exitErrorsFound : exitClean;
}

} // namespace

Command diffCommand()
{
    using enum Parameter::Kind;
    auto good = targetParameter("GOOD");
    auto broken = targetParameter("BROKEN");
    good.help = "The side that works: any target, or a snapshot of one";
    broken.help = "The side that does not";
    return {
        "diff", "Find the change that broke an environment, and the way back",
        "Options apply to both sides, but --with to BROKEN alone. Exits with 1 if BROKEN has errors that GOOD lacks.\n"
        "  ldscope diff yesterday.ldscope .venv\n"
        "  ldscope diff .venv .venv --with new.whl                     what installing it would change\n"
        "  ldscope diff .venv .venv --good-env LD_LIBRARY_PATH=        what the variable changes\n"
        "  ldscope diff /opt/env /opt/env --good-sysroot new --broken-sysroot old",
        withTargetOptions({good,
                           broken,
                           {"--all", Flag, "", "List every difference, and every symbol and file of a finding"},
                           {"--markdown", Flag, "", "Print a report for a bug tracker, with home folders masked"},
                           {"--html", Flag, "", "Print the report as one self-contained page"},
                           {"--good-env", Values, "NAME=VALUE", "--env for GOOD alone"},
                           {"--broken-env", Values, "NAME=VALUE", "--env for BROKEN alone"},
                           {"--good-sysroot", Value, "DIR", "--sysroot for GOOD alone"},
                           {"--broken-sysroot", Value, "DIR", "--sysroot for BROKEN alone"}}),
        runDiff};
}

} // namespace ldscope::cli
