#include "app/cli/base/command.h"
#include "app/cli/base/print_findings.h"
#include "app/cli/base/terminal.h"
#include "core/analysis/new_findings.h"
#include "core/report/check_document.h"
#include "core/report/html.h"
#include "core/report/markdown.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

namespace ldscope::cli {
namespace {

void printHeading(Terminal& terminal, const Environment& environment)
{
    auto facts = describe(environment.platform);
    if (environment.interpreter)
        facts = fmt::format("Python {}, {}", environment.interpreter->version, facts);
    terminal.spans(
        {{environment.label, Style::Bold}, {fmt::format("  {}, {}", nameOf(environment.kind), facts), Style::Dim}});
    for (const auto& [name, value] : environment.variables)
        if (name.starts_with("LD_") || name.starts_with("DYLD_"))
            terminal.line(fmt::format("with {}={}", name, value), Style::Dim);
    terminal.line();
}

void printVerdicts(Terminal& terminal, const Analysis& analysis)
{
    static constexpr std::array styles{Style::Green, Style::Red, Style::Yellow};
    std::vector<std::vector<Span>> rows;
    for (const auto id : analysis.ids()) {
        const auto& binary = analysis.binary(id);
        if (binary.inTarget)
            rows.push_back({{std::string(nameOf(binary.verdict)), styles.at(std::to_underlying(binary.verdict))},
                            {std::string(nameOf(binary.role)), Style::Dim},
                            {analysis.display(id) + (binary.verdict == Verdict::Unknown ? ": " + binary.reason : "")}});
    }
    terminal.table(rows);
    terminal.line();
}

std::string tally(const Analysis& analysis)
{
    std::array<std::size_t, 3> verdicts{};
    std::size_t archives = 0;
    for (const auto& binary : analysis.binaries)
        if (binary.inTarget)
            ++(binary.role == Role::Archive ? archives : verdicts.at(std::to_underlying(binary.verdict)));
    const auto [loading, failing, unknown] = verdicts;
    if (loading + failing + unknown == 0)
        return archives == 0 ? "It has no binaries."
                             : fmt::format("It has {} and nothing to load. `ldscope link ARCHIVE` lists the members.",
                                           counted(archives, "static library", "static libraries"));
    return fmt::format("Of {}, {} load{}{}{}.", counted(loading + failing + unknown, "binary", "binaries"), loading,
                       loading == 1 ? "s" : "",
                       failing == 0 ? "" : fmt::format(", {} fail{}", failing, failing == 1 ? "s" : ""),
                       unknown == 0 ? "" : fmt::format(", {} unknown (--all says why)", unknown));
}

void printText(Terminal& terminal, const Analysis& analysis, const std::vector<Finding>& findings,
               const Arguments& arguments)
{
    const bool everything = arguments.has("--all");
    printHeading(terminal, analysis.environment);
    if (everything)
        printVerdicts(terminal, analysis);
    for (const auto& finding : findings)
        printFinding(terminal, finding, everything);
    for (const auto& [title, rows] : analysis.inventory) {
        terminal.line(title, Style::Bold);
        for (const auto& row : rows)
            terminal.paragraph({"  "}, row);
        terminal.line();
    }
    const bool hasErrors = countOf(findings, Severity::Error) > 0;
    const auto since = arguments.has("--baseline") ? " beyond the baseline" : "";
    auto verdict =
        hasErrors ? fmt::format("{}{}.", countFindings(findings), since) : fmt::format("No errors{}.", since);
    if (!hasErrors && !findings.empty())
        verdict += fmt::format(" {}.", countFindings(findings));
    terminal.spans({{verdict, hasErrors ? Style::Red : Style::Green}, {" " + tally(analysis)}});
}

// A baseline stands as it was recorded: only the order of imports applies to both sides.
Result<std::vector<Finding>> findingsThatCount(const Analysis& analysis, const Arguments& arguments)
{
    if (!arguments.has("--baseline"))
        return analysis.findings;
    const Request request{.target = arguments.value("--baseline"),
                          .caller = analysis.request.caller,
                          .imports = analysis.request.imports};
    return analyze(request, arguments.job).transform([&](const AnalysisPtr& baseline) {
        return newFindings(*baseline, analysis);
    });
}

Result<int> runCheck(const Arguments& arguments, Terminal& terminal)
{
    const auto analysis = analyzeTarget(arguments);
    const auto findings =
        analysis.and_then([&](const AnalysisPtr& target) { return findingsThatCount(*target, arguments); });
    if (!findings)
        return std::unexpected(findings.error());
    if (arguments.has("--json")) {
        auto report = checkReport(**analysis);
        if (arguments.has("--baseline"))
            report["new_findings"] = toJson(*findings);
        terminal.json(report);
    } else if (arguments.has("--markdown") || arguments.has("--html")) {
        auto shown = **analysis;
        shown.findings = *findings;
        if (arguments.has("--baseline"))
            shown.environment.label += ", beyond the baseline";
        terminal.raw(arguments.has("--html") ? checkHtml(shown) : checkMarkdown(shown));
    } else {
        printText(terminal, **analysis, *findings, arguments);
    }
    return countOf(*findings, Severity::Error) > 0 ? exitErrorsFound : exitClean;
}

} // namespace

Command checkCommand()
{
    using enum Parameter::Kind;
    return {
        "check", "Say what fails to load, why, and what to do",
        "Examples:\n"
        "  ldscope check .venv\n"
        "  ldscope check .venv --import tensorflow,torch     in one process, in this order\n"
        "  ldscope check .venv --env LD_LIBRARY_PATH=        as if the variable were unset\n"
        "  ldscope check .venv --with new.whl                before installing it\n"
        "  ldscope check .venv --baseline known.ldscope      fail only on new errors",
        withTargetOptions({targetParameter(),
                           {"--all", Flag, "", "List every binary's verdict, and every symbol and file of a finding"},
                           {"--baseline", Value, "SNAPSHOT", "Leave out the findings that this snapshot has too"},
                           {"--markdown", Flag, "", "Print a report for a bug tracker, with the home folder masked"},
                           {"--html", Flag, "", "Print the report as one self-contained page"}}),
        runCheck};
}

} // namespace ldscope::cli
