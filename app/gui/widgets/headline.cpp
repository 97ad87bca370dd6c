#include "app/gui/widgets/headline.h"

#include "app/gui/widgets/rich_text.h"
#include "core/report/finding_document.h"

#include <QObject>

#include <algorithm>

namespace ldscope::gui {
namespace {

std::size_t countOf(const Analysis& analysis, Verdict verdict)
{
    return static_cast<std::size_t>(std::ranges::count_if(
        analysis.binaries, [verdict](const BinaryResult& file) { return hasVerdict(file, verdict); }));
}

} // namespace

// A static library is never loaded, so its verdict says nothing.
bool hasVerdict(const BinaryResult& file, Verdict verdict)
{
    return file.inTarget && file.role != Role::Archive && file.verdict == verdict;
}

QString headlineOf(const Analysis& analysis)
{
    if (analysis.findings.empty())
        return QObject::tr("No problems found");
    const bool hasErrors = countOf(analysis.findings, Severity::Error) > 0;
    return shown((hasErrors ? "" : "No errors, ") + doc::countFindings(analysis.findings));
}

QString verdictCounts(const Analysis& analysis)
{
    const std::size_t loading = countOf(analysis, Verdict::Loads);
    const std::size_t failing = countOf(analysis, Verdict::Fails);
    const std::size_t unknown = countOf(analysis, Verdict::Unknown);
    const std::string all = counted(loading + failing + unknown, "binary", "binaries");
    if (failing + unknown == 0)
        return shown(loading == 0       ? "There is nothing to load here."
                         : loading == 1 ? "The one binary loads."
                                        : "All " + all + " load.");
    Strings parts{counted(loading, "loads", "load")};
    if (failing > 0)
        parts.push_back(counted(failing, "fails", "fail"));
    if (unknown > 0)
        parts.push_back(counted(unknown, "is unknown", "are unknown"));
    return shown("Of " + all + ", " + listInWords(parts) + '.');
}

const BinaryResult* loneArchive(const Analysis& analysis)
{
    const auto& files = analysis.binaries;
    const bool isAlone = std::ranges::count(files, true, &BinaryResult::inTarget) == 1;
    return isAlone && files.front().role == Role::Archive ? &files.front() : nullptr;
}

} // namespace ldscope::gui
