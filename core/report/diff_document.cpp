#include "core/compare/export_changes.h"
#include "core/compare/wording.h"
#include "core/names/demangle.h"
#include "core/report/check_document.h"
#include "core/report/diff_report.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

void addSuspects(Document& document, const Comparison& comparison)
{
    if (!comparison.suspects.empty())
        document.heading(2, "Suspects");
    for (int rank = 0; const auto& suspect : comparison.suspects) {
        Strings chain;
        for (const auto& clause : suspect.chain)
            chain.push_back(chain.empty() ? clause : "so " + clause);
        document.list(fmt::format("{}. {}{}", ++rank, suspect.name, suspect.confirmed ? " (confirmed)" : ""), chain);
    }
    const auto& repair = comparison.repair;
    if (repair.outcome == Repair::Outcome::NotNeeded)
        return;
    document.heading(2, "Repair");
    document.steps("", repair.steps);
    document.code("", join(repair.commands, "\n"));
    document.paragraph("", repair.note);
}

void addChanges(Document& document, const Comparison& comparison)
{
    std::vector<Strings> packages{{"Package", "Change", "Good", "Broken"}};
    for (const auto& pair : comparison.packages) {
        if (pair.change == Change::Same)
            continue;
        const auto [good, broken] = versionsOf(comparison, pair);
        packages.push_back(
            {pair.name, pair.onlyFilesDiffer ? "other files" : std::string(nameOf(pair.change)), good, broken});
    }
    std::vector<Strings> files{{"File", "Change", "What differs"}};
    for (const auto& file : comparison.files)
        if (file.differs())
            files.push_back({comparison.pathOf(file), std::string(nameOf(file.change)),
                             join(differencesOf(comparison, file), "; ")});
    std::vector<Strings> needed{{"Symbol", "Gone from", "Needed by"}};
    for (const auto& removal : neededRemovals(comparison)) {
        Strings paths;
        for (const auto id : removal.neededBy)
            paths.push_back(comparison.broken->display(id));
        needed.push_back(
            {readableName(removal.symbol), comparison.pathOf(comparison.files[removal.file]), listInWords(paths)});
    }
    if (packages.size() + files.size() == 2)
        return;
    document.heading(2, "All differences");
    const auto fold = [&](std::string_view title, const std::vector<Strings>& rows) {
        document.fold(fmt::format("{} ({})", title, rows.size() - 1), [&] { document.table(rows); });
    };
    fold("Removed exports that are still needed", needed);
    fold("Packages", packages);
    fold("Binaries", files);
}

} // namespace

Document diffDocument(const Comparison& comparison)
{
    const auto& good = *comparison.good;
    const auto& broken = *comparison.broken;
    Document document({good.environment.home, broken.environment.home});
    document.heading(1, fmt::format("ldscope diff: {} against {}", good.environment.label, broken.environment.label));
    document.paragraph("", headline(comparison));
    std::vector<Strings> sides{{"", "Good", "Broken"},
                               {"Target", good.environment.root, broken.environment.root},
                               {"Result", countFindings(good.findings), countFindings(broken.findings)}};
    for (const auto& setting : comparison.settings)
        sides.push_back(
            {setting.name + (setting.change == Change::Same ? "" : " (differs)"), setting.good, setting.broken});
    document.table(sides);
    addSuspects(document, comparison);

    if (!comparison.newFindings.empty())
        document.heading(2, "New findings");
    for (const auto& finding : comparison.newFindings)
        addFinding(document, finding, 3);
    const auto addSummaries = [&](std::string_view title, const auto& items) {
        Strings summaries;
        for (const auto& item : items)
            summaries.push_back(item.summary);
        if (!summaries.empty())
            document.heading(2, title);
        document.list("", summaries);
    };
    addSummaries("Fixed findings", comparison.fixedFindings);
    addSummaries("Silent changes", comparison.silentChanges);
    addChanges(document, comparison);
    document.paragraph("", "ldscope read the files and simulated the loader. Nothing was run.");
    return document;
}

} // namespace ldscope
