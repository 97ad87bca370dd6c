#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

// "libomp" from /opt/homebrew/opt/libomp/lib/libomp.dylib.
std::string_view formulaOf(std::string_view path)
{
    for (const std::string_view folder :
         {"/opt/homebrew/opt/", "/opt/homebrew/Cellar/", "/usr/local/opt/", "/usr/local/Cellar/"})
        if (path.starts_with(folder))
            return split(path.substr(folder.size()), '/').front();
    return {};
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (context.environment().platform.os != Os::MacOs || group.kind() != Failure::Kind::LibraryMissing)
        return {};
    const auto& failure = group.failures.front();
    for (const auto& candidate : failure.edge.candidates) {
        const auto formula = formulaOf(candidate.path);
        if (formula.empty() || formula.starts_with('-') || !fileName(candidate.path).ends_with(".dylib"))
            continue;
        Finding finding{.kind = FindingKind::LibraryMissing,
                        .severity = severityOfAbsence(context, group),
                        .summary = fmt::format("{} needs {} from Homebrew's {}, which is not there.",
                                               askerOf(context, group), fileName(failure.name), formula),
                        .fix = fmt::format("Install {} with Homebrew. If it is installed and has been upgraded since, "
                                           "rebuild or reinstall {}.",
                                           formula, askerOf(context, group)),
                        .commands = {"brew install " + shellWord(formula)},
                        .evidence = {describeSearch(context, failure.edge)},
                        .cause = fmt::format("Homebrew's {}", formula)};
        if (!context.environment().source->isDirectory("/System/Library"))
            finding.evidence.emplace_back("The target holds none of the Mac's own files, so the Mac may well have it.");
        return finding;
    }
    return {};
}

} // namespace

Rule homebrewLibraryRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
