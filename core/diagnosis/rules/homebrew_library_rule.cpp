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

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (inquiry.environment().platform.os != Os::MacOs || incident.kind() != Failure::Kind::LibraryMissing)
        return {};
    const auto& failure = incident.failures.front();
    for (const auto& candidate : failure.edge.candidates) {
        const auto formula = formulaOf(candidate.path);
        if (formula.empty() || formula.starts_with('-') || !fileName(candidate.path).ends_with(".dylib"))
            continue;
        Finding finding{.kind = FindingKind::LibraryMissing,
                        .severity = severityOfAbsence(inquiry, incident),
                        .summary = fmt::format("{} needs {} from Homebrew's {}, which is not there.",
                                               askerOf(inquiry, incident), fileName(failure.name), formula),
                        .fix = fmt::format("Install {} with Homebrew. If it is installed and has been upgraded since, "
                                           "rebuild or reinstall {}.",
                                           formula, askerOf(inquiry, incident)),
                        .commands = {"brew install " + shellWord(formula)},
                        .evidence = {describeSearch(inquiry, failure.edge)},
                        .cause = fmt::format("Homebrew's {}", formula)};
        if (!inquiry.environment().source->isDirectory("/System/Library"))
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
