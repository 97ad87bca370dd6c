#include "core/report/check_document.h"

#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::size_t shownUnfolded = 8;

void addList(Document& document, std::string_view label, const Strings& items)
{
    if (items.size() <= shownUnfolded)
        document.list(label, items);
    else
        document.fold(fmt::format("{} ({})", label, items.size()), [&] { document.list("", items); });
}

void addSymbols(Document& document, const std::vector<FindingSymbol>& symbols)
{
    std::vector<const FindingSymbol*> changed;
    Strings plain;
    for (const auto& symbol : symbols) {
        if (!symbol.nearest.empty() && symbol.nearest != symbol.name)
            changed.push_back(&symbol);
        else
            plain.push_back(readableName(symbol.name));
    }
    const auto addPair = [&](const FindingSymbol* symbol) {
        document.signatures(symbol->nearestIn.empty() ? "Wanted (-) and found (+)"
                                                      : "Wanted (-) and found (+) in " + symbol->nearestIn,
                            symbol->name, symbol->nearest);
    };
    if (!changed.empty()) {
        addPair(changed.front());
        document.fold(counted(changed.size() - 1, "more signature"),
                      [&] { std::for_each(changed.begin() + 1, changed.end(), addPair); });
    }
    addList(document, "Symbols", plain);
}

std::vector<Strings> overview(const Analysis& analysis)
{
    const auto& environment = analysis.environment;
    const auto count = [&](Verdict verdict) {
        return std::ranges::count_if(
            analysis.binaries, [&](const BinaryResult& file) { return file.inTarget && file.verdict == verdict; });
    };
    std::vector<Strings> rows{{"Target", fmt::format("{} ({})", environment.root, nameOf(environment.kind))},
                              {"Platform", describe(environment.platform)}};
    if (environment.interpreter)
        rows.push_back({"Python", environment.interpreter->version});
    for (const auto& [name, value] : environment.variables)
        rows.push_back({name, value});
    if (!analysis.request.imports.empty())
        rows.push_back({"Imports", join(analysis.request.imports, ", ")});
    rows.push_back({"Binaries",
                    fmt::format("{} load, {} fail, {} unknown", count(Verdict::Loads), count(Verdict::Fails),
                                count(Verdict::Unknown))});
    rows.push_back({"Result", countFindings(analysis.findings)});
    return rows;
}

} // namespace

std::string countFindings(const std::vector<Finding>& findings)
{
    Strings parts;
    for (const auto severity : {Severity::Error, Severity::Warning, Severity::Note})
        if (const auto count = countOf(findings, severity))
            parts.push_back(counted(count, nameOf(severity)));
    return parts.empty() ? "no findings" : join(parts, ", ");
}

void addFinding(Document& document, const Finding& finding, int headingLevel)
{
    document.heading(headingLevel,
                     fmt::format("{} ({}: {})", titleOf(finding.kind), nameOf(finding.severity), nameOf(finding.kind)));
    document.paragraph("", finding.summary);
    document.code("The loader's message", finding.loaderMessage);
    Strings packages;
    for (const auto& package : finding.packages)
        packages.push_back(std::string(trim(package.name + " " + package.version))
                           + (package.whyInstalled.empty() ? "" : ", " + package.whyInstalled));
    addList(document, "Packages", packages);
    addList(document, "Files", finding.binaries);
    document.list("Evidence", finding.evidence);
    addSymbols(document, finding.symbols);
    document.paragraph("Fix", finding.fix);
    document.code("", join(finding.commands, "\n"));
}

Document findingDocument(const Finding& finding, std::string_view home)
{
    Document document({std::string(home)});
    addFinding(document, finding, 3);
    return document;
}

Document checkDocument(const Analysis& analysis)
{
    const auto& environment = analysis.environment;
    Document document({environment.home});
    document.heading(1, "ldscope check: " + environment.label);
    document.table(overview(analysis));
    for (const auto& finding : analysis.findings)
        addFinding(document, finding, 2);

    document.heading(2, "Details");
    std::vector<Strings> files{{"File", "Package", "Verdict", "Reason"}};
    for (const auto id : analysis.ids())
        if (const auto& file = analysis.binary(id); file.inTarget && file.verdict != Verdict::Loads)
            files.push_back({analysis.display(id), std::string(analysis.packageName(id)),
                             std::string(nameOf(file.verdict)), file.reason});
    document.fold(fmt::format("Files that fail or are unknown ({})", files.size() - 1), [&] { document.table(files); });
    std::vector<Strings> packages{{"Package", "Version", "Build", "Installer"}};
    for (const auto& package : environment.packages)
        packages.push_back({package.name, package.version, package.build, std::string(nameOf(package.installer))});
    document.fold(fmt::format("Packages ({})", packages.size() - 1), [&] { document.table(packages); });
    for (const auto& section : analysis.inventory)
        document.fold(section.first, [&] { document.list("", section.second); });
    document.fold("Passed over", [&] { document.list("", environment.unreadable); });
    document.paragraph("", "ldscope read the files and simulated the loader. Nothing was run.");
    return document;
}

} // namespace ldscope
